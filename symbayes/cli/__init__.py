"""The `symbayes` command."""


def main() -> None:
    from symbayes.cli.app import run

    run()
