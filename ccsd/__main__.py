from ccsd.daemon.main import main

main()
