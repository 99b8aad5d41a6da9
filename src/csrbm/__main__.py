from csrbm.cli import main

main()
