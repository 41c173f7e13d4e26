"""`parsegate generate`: a Verilog bundle from a grammar."""

from __future__ import annotations

import argparse
import sys
import warnings

from parsegate.cli import hardware_options
from parsegate.cli.bundle_options import add_bundle_arguments, report_bundle
from parsegate.cli.options import add_grammar_arguments, load_grammar
from parsegate.hardware import generate
from rtl_gen.flow.choice import MisfitWarning


def configure(parser: argparse.ArgumentParser) -> None:
    add_grammar_arguments(parser)
    hardware_options.add_core_arguments(parser)
    hardware_options.add_dynamics_arguments(parser)
    add_bundle_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options = hardware_options.given(args)
    options |= {"name": args.name, "reset": args.reset, "force": args.force}
    with warnings.catch_warnings(record=True, category=MisfitWarning, action="always") as caught:
        bundle = generate(load_grammar(args), args.output, **options)
    for warning in caught:
        print(f"parsegate: warning: {warning.message}", file=sys.stderr)
    report_bundle(args, bundle)
    return 0
