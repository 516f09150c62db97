"""The `wordpix` command. Each subcommand imports what it needs, so that `--help` is quick."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from wordpix.errors import InputError

app = typer.Typer(
    help="Learn from keyworded photographs, then annotate, search and browse others.",
    epilog="Exit status: 0 if all went well, 1 if some files were left out, 2 if the command could not run.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Features = Literal["paper", "deep"]
Program = Literal["darktable", "digikam", "lightroom"]
Follow = Literal["shown", "stored"]
Captions = Literal["nouns", "adjectives"]

Folder = Annotated[Path, Argument(metavar="FOLDER", help="Photographs, with any subfolders.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file that `wordpix fit` wrote.")]
Keywords = Annotated[Path | None, Option(help="A table to read instead of the photographs' own keywords.")]
Encoding = Annotated[str, Option(help="Of the table, and of IPTC text that is not UTF-8.")]
Guesses = Annotated[bool, Option("--guesses", help="Take the guesses of `annotate --xmp` for keywords.")]
CaptionWords = Annotated[Captions | None, Option(help="The table holds free text: take these words from it.")]


class Problems(list[str]):
    """Faults of single files, each named at once on standard error while the command goes on."""

    def __call__(self, problem: str) -> None:
        self.append(problem)
        print(f"problem: {problem}", file=sys.stderr)

    def finish(self) -> None:
        sys.stdout.flush()
        raise typer.Exit(1 if self else 0)


class Notes(logging.Handler):
    """What the readers passed over or decided. It leaves the exit status alone."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"note: {record.getMessage()}", file=sys.stderr)


_NOTES = Notes()


def _print_version(asked: bool) -> None:
    if asked:
        from wordpix import __version__

        print(f"wordpix {__version__}")
        raise typer.Exit


@app.callback()
def start(
    context: typer.Context,
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    logging.getLogger("wordpix").addHandler(_NOTES)
    context.call_on_close(lambda: logging.getLogger("wordpix").removeHandler(_NOTES))


@app.command()
def example(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")],
    pictures: Annotated[int, Option(min=1)] = 300,
    seed: Annotated[int, Option(min=0, help="Another seed gives other scenes.")] = 0,
) -> None:
    """Write keyworded synthetic scenes, to try the other commands on."""
    from wordpix.archive.files import write_example

    write_example(folder, pictures, seed)
    print(f"Wrote {pictures} synthetic scenes. Next: wordpix fit {folder} -o scenes.model")


@app.command()
def inspect(
    folder: Folder,
    keywords: Keywords = None,
    encoding: Encoding = "utf-8",
    captions: CaptionWords = None,
    masks: Annotated[Path | None, Option(help="Also show what the study reads in these masks.")] = None,
    masks_follow: Annotated[
        Follow | None, Option(help="Masks were drawn on turned pictures as shown, or as stored.")
    ] = None,
    guesses: Guesses = False,
) -> None:
    """Print the pictures and keywords that are read, as CSV."""
    from wordpix.archive.files import each_readable, keywords_row, write_rows
    from wordpix.readers.folder import read_folder
    from wordpix.readers.keyword_cells import text_cell
    from wordpix.readers.masks import mask_summary
    from wordpix.readers.words import note_few_shared_words

    problems = Problems()
    album = read_folder(
        folder, keywords, masks, captions, encoding, problems, guesses=guesses, masks_follow=masks_follow
    )
    note_few_shared_words(album)
    write_rows(sys.stdout, [("file", "keywords", "mask") if masks else ("file", "keywords")])
    for picture in each_readable(album.pictures, problems):
        row = list(keywords_row(picture.name, picture.words))
        if masks:
            summary = mask_summary(picture.load_mask(), album.mask_words) if picture.load_mask else "no mask"
            row.append(text_cell(summary))
        write_rows(sys.stdout, [row])
    problems.finish()


@app.command()
def fit(
    folder: Folder,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    keywords: Keywords = None,
    encoding: Encoding = "utf-8",
    captions: CaptionWords = None,
    features: Annotated[Features, Option(help="The paper's 40, or a pretrained network's.")] = "paper",
    model: Annotated[str, Option(help="Any model of the study, such as linear-D-0.")] = "region-namer",
    min_count: Annotated[
        int | None, Option(min=2, help="Learn words on this many pictures. [default: 2 to 5, by size]")
    ] = None,
    backbone: Annotated[
        str | None,
        Option(metavar="NAME", help="The network of --features deep, such as facebook/dinov2-base."),
    ] = None,
    guesses: Guesses = False,
) -> None:
    """Learn from keyworded photographs, and say how well that works on held-out ones."""
    from wordpix.archive.annotator import Annotator, names_of
    from wordpix.archive.cache import FeatureCache
    from wordpix.archive.files import check_model_path
    from wordpix.archive.training import (
        check_enough,
        fit_sized,
        held_out_trial,
        regions_for,
        training_pictures,
    )
    from wordpix.models.registry import model_class
    from wordpix.readers.folder import read_folder

    model_class(model)
    settings = regions_for(model, deep := features == "deep", backbone)
    check_model_path(output)
    album = read_folder(folder, keywords, None, captions, encoding, problems := Problems(), guesses=guesses)
    worded = [picture for picture in album.pictures if picture.words]
    check_enough(len(worded))
    cache = FeatureCache(settings)
    corpus = training_pictures(cache.corpus(worded, problems, _bar("regions")), min_count)
    print(f"Fitting {model} to {len(corpus)} pictures and {len(corpus.vocabulary)} words.", flush=True)
    named = {picture.name: picture for picture in worded}
    trial = held_out_trial(model, corpus, deep, cache.thumbnails([named[name] for name in names_of(corpus)]))
    annotator = Annotator(fit_sized(model, corpus, deep), cache)
    check_model_path(output)  # again, since fitting takes a while
    annotator.save(output)
    print(f"{trial}\nWrote {output}, fitted to all {len(corpus)} pictures.")
    problems.finish()


@app.command()
def annotate(
    model: ModelFile,
    paths: Annotated[list[Path], Argument(metavar="PATH", help="Photographs, or folders of them.")],
    words: Annotated[int, Option("--words", "-n", min=1, help="The most words a picture.")] = 5,
    threshold: Annotated[float, Option(min=0, max=1, help="Refuse words less probable than this.")] = 0.0,
    regions: Annotated[
        Path | None, Option(metavar="DIR", help="Draw each picture's named regions here.")
    ] = None,
    xmp: Annotated[bool, Option("--xmp", help="Write a sidecar beside each picture that has none.")] = False,
    xmp_for: Annotated[
        Program | None, Option(help="As --xmp, named a.jpg.xmp or, for Lightroom, a.xmp.")
    ] = None,
    encoding: Annotated[str, Option(help="Of IPTC and EXIF text that sidecars carry over.")] = "utf-8",
    xmp_merge: Annotated[
        bool, Option("--xmp-merge", help="As --xmp, and add the words to sidecars that exist.")
    ] = False,
    masks: Annotated[
        Path | None, Option(metavar="DIR", help="Write each picture's word for every pixel here, as PNG.")
    ] = None,
) -> None:
    """Suggest keywords, as CSV. Photographs are never changed."""
    from wordpix.archive.annotator import Annotator
    from wordpix.archive.batches import read_in_batches
    from wordpix.archive.drawing import common_folder, write_regions
    from wordpix.archive.files import pictures_at, write_rows
    from wordpix.archive.masks import MaskFolder
    from wordpix.archive.sidecars import write_sidecars
    from wordpix.readers.keyword_cells import text_cell

    annotator = Annotator.load(model)
    mask_folder = MaskFolder(masks, annotator.model.vocabulary_, paths) if masks else None
    pictures = pictures_at(paths, problems := Problems(), masks)
    top = common_folder(picture.name for picture in pictures) if regions and pictures else None
    sidecars, rows = xmp or xmp_for or xmp_merge, [("file", "word", "probability")]
    for batch, corpus in read_in_batches(annotator.cache, pictures, problems, _bar("pictures")):
        suggested = annotator.suggest(corpus, words, threshold)
        names = annotator.name_regions(corpus, threshold) if regions or masks else {}
        if regions:
            write_regions(annotator.cache, batch, names, regions, problems, top)
        if mask_folder:
            mask_folder.write(annotator.cache, batch, names, problems)
        if sidecars:
            write_sidecars(suggested, xmp_for == "lightroom", encoding, problems, xmp_merge)
        for file, best in suggested.items():
            rows += [(text_cell(file), text_cell(word), f"{p:.4g}") for word, p in best.items()]
        try:
            write_rows(sys.stdout, rows)
            sys.stdout.flush()
        except BrokenPipeError:
            if not (regions or masks or sidecars):  # those are still wanted when nobody reads on
                raise
            _drop_output()
        rows = []
    problems.finish()


@app.command()
def search(
    model: ModelFile,
    folder: Folder,
    text: Annotated[
        list[str], Argument(metavar="TEXT", help="Words, a file's name, or a paragraph to illustrate.")
    ],
    top: Annotated[int, Option("--top", "-n", min=0, help="How many pictures to list; 0 for all.")] = 0,
    keywords: Keywords = None,
    encoding: Encoding = "utf-8",
    captions: CaptionWords = None,
    guesses: Guesses = False,
) -> None:
    """Rank pictures for a text, also those without keywords, as CSV."""
    from wordpix.archive.annotator import Annotator
    from wordpix.archive.files import write_csv
    from wordpix.archive.search import find
    from wordpix.readers.folder import read_folder
    from wordpix.readers.keyword_cells import text_cell

    annotator = Annotator.load(model)
    album = read_folder(folder, keywords, None, captions, encoding, problems := Problems(), guesses=guesses)
    found = find(annotator.model, annotator.read(album.pictures, problems, _bar("regions")), " ".join(text))
    rows = ((text_cell(file), f"{score:.4g}") for file, score in found.ranked[: top or None])
    write_csv(sys.stdout, ("file", "score"), rows)
    for message in filter(None, (found.unknown, sys.stderr.isatty() and found.counts)):
        print(message, file=sys.stderr)
    problems.finish()


@app.command()
def browse(
    model: ModelFile,
    folder: Folder,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for the page.")],
    keywords: Keywords = None,
    encoding: Encoding = "utf-8",
    captions: CaptionWords = None,
    guesses: Guesses = False,
) -> None:
    """Write a page that opens from disk, to explore the collection by themes and search it."""
    from wordpix.archive.annotator import Annotator
    from wordpix.archive.browse import write_page
    from wordpix.archive.site import check_page_folder
    from wordpix.readers.folder import read_folder

    annotator = Annotator.load(model)
    check_page_folder(output)
    album = read_folder(folder, keywords, None, captions, encoding, problems := Problems(), guesses=guesses)
    corpus = annotator.read(album.pictures, problems, _bar("regions"))
    title = os.path.basename(os.path.abspath(folder))  # not where a link leads, which may be private
    page = write_page(annotator, album.pictures, corpus, output, title, _bar("thumbnails"))
    print(f"Open {page.resolve().as_uri()}")
    problems.finish()


def _bar(label: str) -> str | None:
    return label if sys.stderr.isatty() else None


def _drop_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main() -> None:
    """Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    for name in ("SIGTERM", "SIGHUP"):  # unwind, so that drafts are removed; but respect nohup
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="wordpix")
    except (InputError, OSError, MemoryError) as error:
        reason = f"{error.filename}: {error.strerror}" if getattr(error, "filename", None) else str(error)  # type: ignore[union-attr]
        print(f"error: {reason or 'out of memory'}", file=sys.stderr)
        _drop_output()  # what is still buffered may be what could not be written
        sys.exit(2)


if __name__ == "__main__":
    main()
