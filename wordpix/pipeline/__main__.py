"""`python -m wordpix.pipeline COMMAND [ARGUMENT...]`, as dvc.yaml and the Makefile call it.

Each command imports its own code, since a run starts many of them.
"""

import sys
from pathlib import Path

from wordpix.errors import InputError


def main(command: str, *arguments: str) -> None:
    root = Path.cwd()
    if command[0].isdigit() or command == "refresh":
        from wordpix.pipeline.notebooks import publish_notebook, refresh

        return (
            refresh(root, *arguments) if command == "refresh" else publish_notebook(root, command, *arguments)
        )

    from wordpix.study.parameters import load_parameters

    match command:
        case "sources":
            from wordpix.pipeline.sources import write_sources

            write_sources(root, load_parameters(root))
        case "demo":
            from wordpix.pipeline.demo import demo

            demo(root, load_parameters(root))
        case "study":
            from wordpix.pipeline.plan import study

            study(root, load_parameters(root))
        case "extras":
            from wordpix.pipeline.extras import extras

            extras(root, load_parameters(root))
        case "compare":
            from wordpix.pipeline.compare import show_comparison

            show_comparison(root, *arguments)
        case "forget":
            from wordpix.cache.store import Cache

            (cache := Cache(root)).forget()
            print(f"Emptied {cache.folder}")
        case "kernels":
            from wordpix.pipeline.kernels import compile_kernels

            compile_kernels()
        case "headline":
            from wordpix.report.headline import readme_tables
            from wordpix.report.results import Results

            print(*readme_tables(Results()), sep="\n\n")
        case _:
            from wordpix.pipeline.stages import run_stage
            from wordpix.study.workspace import Study

            run_stage(command, Study(arguments[0]))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except InputError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        print(
            "interrupted: the results are as they were, and the same command goes on from here",
            file=sys.stderr,
        )
        sys.exit(130)
