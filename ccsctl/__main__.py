from ccsctl.launch.main import main

main()
