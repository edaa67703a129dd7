from benchmarks.pages import page_parser, show, table
from benchmarks.papers import css, gauss


def main():
    parser = page_parser("The tables of the GAUSS and CSS papers.")
    flags = parser.parse_args()
    blocks, claims = {}, []
    for paper in (gauss, css):
        tables, verdicts = paper.run()
        blocks |= tables
        claims += verdicts
    blocks["claims"] = table(["The paper's claim", "Here", "Mean gain over the files"], claims)
    show("papers", blocks, write=flags.publish)


main()
