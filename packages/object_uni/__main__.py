from object_uni.cli import main

main()
