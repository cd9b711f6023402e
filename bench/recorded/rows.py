"""A program for error_rates.py to record, with hundreds of light functions. Its argument is the percentage of the
usual work that zlib's checksum does."""
import json
import re
import sys
import zlib

DATA = bytes(range(256)) * 180

for _ in range(50):
    rows = [{"id": number, "name": f"row {number * 7919 % 1000}"} for number in range(2000)]
    text = json.dumps(sorted(rows, key=lambda row: str(row["name"])))
    re.findall(r"row (\d+)", text)
    json.loads(text)
    for _ in range(int(sys.argv[1])):
        zlib.adler32(DATA)
