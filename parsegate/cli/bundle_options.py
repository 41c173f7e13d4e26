"""The options and the report of every command that writes a bundle."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rtl_gen.bundle.manifest import Bundle


def add_bundle_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the bundle's folder")
    parser.add_argument("--name", metavar="N", help="the top module's name, and the prefix of all")
    parser.add_argument(
        "--reset",
        choices=("high", "low"),
        default="high",
        help="the level at which reset is active: port rst (the default) or rst_n",
    )
    parser.add_argument(
        "--force", action="store_true", help="replace a bundle even if its files have been edited"
    )
    parser.add_argument("--json", action="store_true", help="print the manifest")


def report_bundle(args: argparse.Namespace, bundle: Bundle) -> None:
    manifest = bundle.manifest
    if args.json:
        print(json.dumps(json.loads(manifest.to_json())))
    else:
        print(f"wrote {bundle.folder / manifest.sources[0]} (build {manifest.build_id})")
