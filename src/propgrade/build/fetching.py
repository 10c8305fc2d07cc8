"""Lets a notebook fetch the rest of its release, so that it is the only file a student needs."""

from urllib.parse import quote

from propgrade.model.bundle.contents import Bundle, ReleaseCell

FETCH = '''\
def fetch_missing_files():
    """Downloads those that are not beside this notebook. It replaces none."""
    import importlib, os, pathlib, urllib.parse, urllib.request

    address = {address!r}
    for name in {names!r}:
        file = pathlib.Path(name)
        if not file.exists() and os.environ.get("NBGRADER_EXECUTION") != "autograde":
            try:
                reply = urllib.request.urlopen(address + urllib.parse.quote(name), timeout=60)
                content = reply.read()
            except OSError as error:
                print(f"Could not fetch {{address}}{{name}} ({{error}}). Put it here yourself.")
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
    importlib.invalidate_caches()


fetch_missing_files()'''


def add_fetching(bundle: Bundle, releases_url: str) -> None:
    """To the first code cell; a master, whose cells stay as they are, gains one."""
    bundle.releases_url = releases_url
    names = sorted({*bundle.handout, *bundle.stub_files})
    if not (releases_url and names):
        return
    address = f"{releases_url.rstrip('/')}/{quote(bundle.assignment)}/"
    source = FETCH.format(address=address, names=names)
    if bundle.setup:
        bundle.setup.source = f"{source}\n\n{bundle.setup.source}"
    else:
        bundle.cells.insert(0, ReleaseCell("fetch-missing-files", "code", "lesson", source))
