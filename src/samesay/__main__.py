from samesay._cli import main

main()
