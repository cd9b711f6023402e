#include "input/magic.h"

#include "base/macros.h"

#define AT(offset, literal) (offset), sizeof(literal) - 1, (literal)

static const struct magic table[] = {
    { MAGIC_ZSTD, "zstd", NULL, AT(0, "\x28\xb5\x2f\xfd") },
    /* A skippable frame, with which pzstd starts. Its first byte is one of sixteen. */
    { MAGIC_ZSTD, "zstd", NULL, AT(1, "\x2a\x4d\x18") },
    { MAGIC_GZIP, "gzip", NULL, AT(0, "\x1f\x8b") },
    { MAGIC_UTF8, "UTF-8", NULL, AT(0, "\xef\xbb\xbf") },
    { MAGIC_FOREIGN, "UTF-32 text", "iconv -f UTF-32 -t UTF-8", AT(0, "\xff\xfe\0\0") },
    { MAGIC_FOREIGN, "UTF-32 text", "iconv -f UTF-32 -t UTF-8", AT(0, "\0\0\xfe\xff") },
    { MAGIC_UTF16, "UTF-16", NULL, AT(0, "\xff\xfe") },
    { MAGIC_UTF16, "UTF-16", NULL, AT(0, "\xfe\xff") },
    { MAGIC_FOREIGN, "compressed with xz", "xz -dc", AT(0, "\xfd\x37zXZ\0") },
    { MAGIC_FOREIGN, "compressed with bzip2", "bzip2 -dc", AT(4, "1AY&SY") },
    { MAGIC_FOREIGN, "compressed with lz4", "lz4 -dc", AT(0, "\x04\x22\x4d\x18") },
    { MAGIC_FOREIGN, "compressed with lz4", "lz4 -dc", AT(0, "\x02\x21\x4c\x18") },
    { MAGIC_FOREIGN, "a zip archive", "unzip -p", AT(0, "PK\x03\x04") },
    { MAGIC_FOREIGN, "a tar archive", "tar -xOf", AT(257, "ustar\0") },
    { MAGIC_FOREIGN, "a tar archive", "tar -xOf", AT(257, "ustar  \0") },
};

const struct magic *magic_find(struct slice head)
{
    static const struct magic none = { .kind = MAGIC_NONE };

    for (const struct magic *row = table; row < table + ARRAY_LEN(table); row++) {
        if (head.len >= row->offset + row->len && !memcmp(head.data + row->offset, row->bytes, row->len))
            return row;
    }
    return &none;
}
