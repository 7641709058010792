from reconcile_tui.cli.main import main

main()
