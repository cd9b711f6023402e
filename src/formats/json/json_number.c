#include "formats/json/json_number.h"

/* Far beyond what any result can show. */
#define EXPONENT_MAX 9999
#define SCALED_MAX ((unsigned __int128)1 << 100)

/* Returns how many of them had room. */
static size_t append_digits(struct json_number *number, struct slice digits)
{
    for (size_t i = 0; i < digits.len; i++) {
        uint64_t digit = (uint64_t)(digits.data[i] - '0');

        if (number->digits >= UINT64_MAX / 10 && number->digits > (UINT64_MAX - digit) / 10) {
            number->digits += digit >= 5 && number->digits < UINT64_MAX;
            return i;
        }
        number->digits = number->digits * 10 + digit;
    }
    return digits.len;
}

static bool take_exponent(struct slice *text, int64_t *exponent)
{
    if (!slice_cut_prefix(text, "e") && !slice_cut_prefix(text, "E"))
        return true;

    bool is_negative = !slice_cut_prefix(text, "+") && slice_cut_prefix(text, "-");
    struct slice digits = slice_take_while(text, is_digit);
    uint64_t size;

    if (!slice_to_number(digits, &size) || size > INT32_MAX)
        size = INT32_MAX;
    *exponent += is_negative ? -(int64_t)size : (int64_t)size;
    return digits.len;
}

bool json_number_parse(struct slice text, struct json_number *number)
{
    *number = (struct json_number){ .is_negative = slice_cut_prefix(&text, "-") };

    struct slice whole = slice_take_while(&text, is_digit);
    if (!whole.len || (whole.len > 1 && whole.data[0] == '0'))
        return false;

    int64_t exponent = (int64_t)(whole.len - append_digits(number, whole));
    if (slice_cut_prefix(&text, ".")) {
        struct slice fraction = slice_take_while(&text, is_digit);

        if (!fraction.len)
            return false;
        if (!exponent)
            exponent = -(int64_t)append_digits(number, fraction);
    }
    if (!take_exponent(&text, &exponent))
        return false;
    number->exponent = (int16_t)MAX_OF(MIN_OF(exponent, EXPONENT_MAX), -EXPONENT_MAX);
    return !text.len;
}

bool json_number_scale(struct json_number number, int shift, __int128 *scaled)
{
    unsigned __int128 size = number.digits;
    int exponent = number.exponent + shift;

    if (exponent < 0) {
        uint64_t tenths = number.digits;

        for (; exponent < -1 && tenths; exponent++)
            tenths /= 10;
        size = tenths / 10 + (tenths % 10 >= 5);
    }
    for (; exponent > 0 && size && size < SCALED_MAX; exponent--)
        size *= 10;
    *scaled = number.is_negative ? -(__int128)size : (__int128)size;
    return size < SCALED_MAX;
}
