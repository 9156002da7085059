from whyword.cli import main

main()
