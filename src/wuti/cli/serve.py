"""`wuti serve`."""

import gc
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

from wuti.cli import options
from wuti.cli.console import print_json
from wuti.cli.corpora import open_collection


def serve(
    folder: Annotated[Path | None, options.collection("A collection to browse and correct, made if need be.")] = None,
    port: Annotated[int, options.number("0 takes any that is free.", min=0, max=65535)] = 8765,
    host: Annotated[
        str, options.value("ADDRESS", "0.0.0.0 opens it to phones on your network, behind a secret link.")
    ] = "127.0.0.1",
    text: options.Texts = None,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Start the web app and its HTTP API.

    Example: `wuti serve -C my-collection`, or for phones `wuti serve --host 0.0.0.0`
    """
    import segno

    from wuti.web.serving import Server

    with open_collection(folder, model, create=True, text=text) if folder else nullcontext() as collection:
        server = Server.open(host, port, collection, model, text)
        first, *others = server.addresses()
        link = editor = first
        if server.tokens:
            link, editor = (f"{first}?token={token}" for token in (server.tokens.guest, server.tokens.editor))
        if as_json:
            print_json({"url": link, "editor_url": editor})
        else:
            if server.tokens:
                segno.make(link).terminal(compact=True)
            print(f"wuti is at {link}")
            if server.tokens and collection:
                print(f"That link only identifies and browses. To edit, keep this one to yourself: {editor}")
            if spare := " ".join(others):
                print(f"If a phone cannot reach it, try --host with another address of this machine: {spare}")
            print("Ctrl-C stops it.", flush=True)
        gc.freeze()  # Or every few edits of a large page wait while all that was imported is searched for garbage.
        with suppress(KeyboardInterrupt):
            server.run()
