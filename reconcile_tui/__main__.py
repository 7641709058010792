"""The entry point. It imports nothing until it can answer a Ctrl-C."""


def main() -> None:
    try:
        from reconcile_tui.cli import main as command_line

        command_line.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
