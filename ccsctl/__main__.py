from ccsctl.launcher import main

main()
