from steinreg.cli import main

main(prog_name="steinreg")
