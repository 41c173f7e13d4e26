"""`--arch network`: Fanty's network to the letter, returning the whole parse forest."""

from rtl_gen.arch.architecture import Architecture

NETWORK = Architecture(
    "network",
    f"{__name__}.design:NetworkDesign",
    takes=("report", "lanes", "optimise"),
    proves_history=True,
)
