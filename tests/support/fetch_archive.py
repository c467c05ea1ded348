"""`python fetch_archive.py NAME ARCHIVE OUTPUT`: one source archive, from wherever pip looks.

`pip download` would run the archive's setup.py to learn its requirements. So this uses pip's finder
and session directly, which keeps its index, certificate and proxy settings. They are not a public
interface; requirements.txt pins the pip that they come from.
"""

import sys
from pathlib import Path

from pip._internal.commands import create_command


def fetch(name: str, archive: str) -> bytes:
    command = create_command("download")
    options, _ = command.parse_args(["--no-binary", ":all:"])
    with command.main_context():
        session = command.get_default_session(options)
        finder = command._build_package_finder(options, session, ignore_requires_python=True)
        for candidate in finder.find_all_candidates(name):
            if candidate.link.filename == archive:
                headers = {"Accept-Encoding": "identity"}
                response = session.get(candidate.link.url_without_fragment, headers=headers)
                response.raise_for_status()
                return response.content
    sys.exit(f"pip's index does not offer {archive}")


if __name__ == "__main__":
    name, archive, output = sys.argv[1:]
    Path(output).write_bytes(fetch(name, archive))
