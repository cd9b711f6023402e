"""What foldstack must print, worked out from the manual in the obvious way, and random cases that compare the two.

    samples.py   what a profile holds            naming.py    the names of a sample's frames
    generate.py  makes profiles from a seed      folding.py   what counts, under which stack, with which weight
    writers.py   turns them into files           checks/      per command: the expected result, and the comparison
    options.py   draws options from a seed       case.py      one case: its files, its runs, its failure

The reference works on the generated samples, so it parses no input. It shares nothing with the C code, and keeps no
trees, chunks or caches: keep it so, even where it is slow. A text holds one character per byte (Latin-1), so that
Python sorts and matches it as bytes.
"""
