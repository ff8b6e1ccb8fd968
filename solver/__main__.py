from cnsolve.cli._main import main

main()
