from clsearch.cli import main

main()
