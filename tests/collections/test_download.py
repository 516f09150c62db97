import hashlib
import os
import subprocess

import pytest

from wordpix.collections import download, sources
from wordpix.collections.download import Repository
from wordpix.collections.sources import Source, cache_folder, locate, resolve, source_of
from wordpix.errors import InputError

WANTED = {".gitattributes": b"deep/* text\n", "a.txt": b"one\r\ntwo\n", "deep/b.txt": b"three\n"}
DIGEST = hashlib.sha256(
    "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in WANTED.items()).encode()
).hexdigest()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Its pinned commit is not its newest."""
    folder = tmp_path_factory.mktemp("source")

    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
        return subprocess.check_output(["git", *identity, *arguments], cwd=folder, env=environment, text=True)

    def commit(files):
        for name, data in files.items():
            (folder / "data" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "data" / name).write_bytes(data)
        git("add", ".")
        git("commit", "-m", "files")
        return git("rev-parse", "HEAD").strip()

    git("init", "--quiet")
    git("config", "uploadpack.allowFilter", "true")
    pinned = commit(WANTED | {"large.bin": os.urandom(500_000)})
    commit({"a.txt": b"changed later"})
    return Repository(folder.as_uri(), pinned, ("*.txt", ".gitattributes"), "data")


def publish_toy(monkeypatch, source):
    monkeypatch.setattr(sources, "source_of", lambda name: source if name == "toy" else source_of(name))


@pytest.fixture(autouse=True)
def toy(repository, tmp_path, monkeypatch):
    publish_toy(monkeypatch, Source("Cite the toymaker.", (repository,), DIGEST))
    monkeypatch.setattr(sources, "RECORDED_DATA", tmp_path / "recorded")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("WORDPIX_ACCEPT_TERMS", "yes")
    monkeypatch.delenv("WORDPIX_DATA")
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def put_copy(folder):
    folder.mkdir(parents=True)
    (folder / "a.txt").touch()
    return folder


@pytest.mark.parametrize(
    "settings",
    [
        "[core]\nautocrlf = true",
        "[core]\neol = crlf",
        "[init]\ndefaultObjectFormat = sha256",
        "[init]\ntemplateDir = {home}/template",
    ],
)
def test_download_gives_the_pinned_bytes_whatever_the_users_git_settings(
    settings, tmp_path, monkeypatch, capfd
):
    (tmp_path / "gitconfig").write_text(settings.format(home=tmp_path))
    (tmp_path / "template" / "info").mkdir(parents=True)
    (tmp_path / "template" / "info" / "attributes").write_text("* text eol=crlf")
    if "sha256" in settings:  # an older git knows only the variable
        monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    assert contents(locate("toy")) == WANTED
    assert [folder.name for folder in cache_folder().iterdir()] == ["toy"]
    shown = capfd.readouterr().err
    assert "Cite the toymaker." in shown and "100%" in shown


def test_files_that_are_not_wanted_are_not_fetched(monkeypatch):
    sizes = []

    def measure(draft):
        sizes.append(sum(map(len, contents(draft.parent).values())))
        return DIGEST

    monkeypatch.setattr(download, "folder_digest", measure)
    locate("toy")
    assert sizes[0] < 200_000


def test_a_downloaded_collection_needs_no_second_consent(monkeypatch):
    folder = locate("toy")
    monkeypatch.delenv("WORDPIX_ACCEPT_TERMS")
    assert locate("toy") == folder


@pytest.mark.parametrize("answer", ["", "no"])
def test_terms_must_be_accepted(answer, monkeypatch):
    monkeypatch.setenv("WORDPIX_ACCEPT_TERMS", answer)
    with pytest.raises(InputError, match="Cite the toymaker.*WORDPIX_ACCEPT_TERMS=yes"):
        locate("toy")
    assert not cache_folder().exists()


def test_flickr8k_is_never_downloaded():
    with pytest.raises(InputError, match="never downloaded.*WORDPIX_DATA"):
        locate("flickr8k")


@pytest.mark.parametrize(
    ("fault", "message"),
    [("digest", "checksum"), ("url", "could not be fetched"), ("commit", "could not be fetched")],
)
def test_a_failed_download_leaves_nothing(fault, message, repository, monkeypatch):
    wrong = {"url": {"url": repository.url + "-gone"}, "commit": {"commit": "1" * 40}}.get(fault, {})
    source = Source("", (Repository(**vars(repository) | wrong),), "0" if fault == "digest" else DIGEST)
    publish_toy(monkeypatch, source)
    with pytest.raises(InputError, match=f"{message}.*put your copy"):
        locate("toy")
    assert list(cache_folder().iterdir()) == []


def test_a_silent_server_is_given_up_on(tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text('[remote "origin"]\nuploadpack = "cat >/dev/null #"\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setattr(download, "PATIENCE", 0.3)
    with pytest.raises(InputError, match="did not answer"):
        locate("toy")
    assert list(cache_folder().iterdir()) == []


def test_an_interrupted_download_leaves_nothing_and_can_be_repeated(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(download, "folder_digest", interrupt)
        locate("toy")
    assert list(cache_folder().iterdir()) == []
    assert contents(locate("toy")) == WANTED


def test_an_empty_folder_in_the_cache_is_filled():
    (cache_folder() / "toy").mkdir(parents=True)
    (cache_folder() / "toy" / ".DS_Store").touch()
    assert WANTED.items() <= contents(locate("toy")).items()


def test_the_order_of_places(tmp_path, monkeypatch):
    cached = put_copy(cache_folder() / "toy")
    (tmp_path / "recorded").write_text(f"{tmp_path / 'shared'}\n")
    assert locate("toy") == cached
    recorded = put_copy(tmp_path / "shared" / "toy")
    assert locate("toy") == recorded
    named = put_copy(tmp_path / "named" / "toy")
    monkeypatch.setenv("WORDPIX_DATA", "named")
    assert locate("toy") == named


@pytest.mark.parametrize("working_folder", ["study", "study/notebooks", "study/.dvc/tmp/exps/one"])
def test_relative_paths_hold_wherever_the_study_runs(working_folder, tmp_path, monkeypatch):
    in_checkout, in_data = put_copy(tmp_path / "study" / "mine"), put_copy(tmp_path / "store" / "theirs")
    for folder in ("study/notebooks", "study/.dvc/tmp/exps/one"):
        (tmp_path / folder).mkdir(parents=True)
    for folder in ("study", "study/.dvc/tmp/exps/one"):
        (tmp_path / folder / "params.yaml").touch()
    monkeypatch.chdir(tmp_path / working_folder)
    monkeypatch.setenv("WORDPIX_DATA", "../store")
    assert (resolve("mine"), resolve("theirs")) == (in_checkout, in_data)
    with pytest.raises(InputError, match="absent was not found"):
        resolve("absent")
