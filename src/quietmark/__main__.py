from quietmark.cli.main import main

main()
