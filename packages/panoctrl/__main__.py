from panoctrl.cli import main

main()
