from inpaintkit.cli import main

main(prog_name="inpaintkit")
