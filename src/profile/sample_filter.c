#include "profile/sample_filter.h"

#include "base/decimal.h"

void sample_filter_deinit(struct sample_filter *filter)
{
    vector_deinit(&filter->pids);
    vector_deinit(&filter->tids);
    vector_deinit(&filter->cpus);
    regex_vector_deinit(&filter->comms);
}

static bool take_id(struct slice *text, int32_t *id)
{
    uint64_t number = 0;
    bool is_valid = slice_to_number(slice_take_while(text, is_digit), &number) && number <= INT32_MAX;

    *id = (int32_t)number;
    return is_valid;
}

struct error *id_set_parse(id_set *set, struct slice list)
{
    do {
        struct slice item = slice_trim(slice_take_until(&list, ','));
        struct id_range range = { -1, -1 };

        if (!slice_is(item, "-1")) {
            bool is_valid = take_id(&item, &range.first);

            range.last = range.first;
            if (slice_cut_prefix(&item, "-"))
                is_valid &= take_id(&item, &range.last);
            if (!is_valid || item.len || range.last < range.first)
                return error_create(ERROR_USAGE, "give numbers and rising ranges, as in 1,4-7");
        }
        vector_push(set, range);
    } while (list.len);
    return NULL;
}

static bool parse_bound(struct time_bound *bound, struct slice text)
{
    text = slice_trim(text);
    *bound = (struct time_bound){ .is_set = text.len > 0 };
    bound->is_relative = slice_cut_prefix(&text, "+");
    return !bound->is_set || decimal_parse_seconds(text, &bound->nanoseconds);
}

struct error *time_range_parse(struct time_range *range, struct slice text)
{
    if (!slice_find_byte(text, ',') || !parse_bound(&range->from, slice_take_until(&text, ',')) ||
        !parse_bound(&range->to, text))
        return error_create(ERROR_USAGE, "give FROM,TO in seconds, as in 491.6,492 or +1.5,");
    if (range->from.is_set && range->to.is_set && range->from.is_relative == range->to.is_relative &&
        range->to.nanoseconds < range->from.nanoseconds)
        return error_create(ERROR_USAGE, "FROM lies after TO");
    return NULL;
}

enum sample_field sample_filter_lacks(const struct sample_filter *filter, const struct sample *sample)
{
    if (filter->pids.len && sample->labels.pid == ID_UNKNOWN)
        return FIELD_PID;
    if (filter->tids.len && sample->labels.tid == ID_UNKNOWN)
        return FIELD_TID;
    if (filter->cpus.len && sample->labels.cpu == ID_UNKNOWN)
        return FIELD_CPU;
    if ((filter->time.from.is_set || filter->time.to.is_set) && sample->time == TIME_UNKNOWN)
        return FIELD_TIME;
    return FIELD_NONE;
}

static bool id_set_admits(const id_set *set, int32_t id)
{
    vector_for_each (range, set) {
        if (id >= range->first && id <= range->last)
            return true;
    }
    return !set->len;
}

static uint64_t bound_time(struct time_bound bound, uint64_t start_time)
{
    return bound.nanoseconds + (bound.is_relative ? start_time : 0);
}

bool sample_filter_admits(const struct sample_filter *filter, const struct sample *sample,
                          uint64_t start_time)
{
    const struct time_range *time = &filter->time;

    return id_set_admits(&filter->pids, sample->labels.pid) &&
           id_set_admits(&filter->tids, sample->labels.tid) &&
           id_set_admits(&filter->cpus, sample->labels.cpu) &&
           (!time->from.is_set || sample->time >= bound_time(time->from, start_time)) &&
           (!time->to.is_set || sample->time < bound_time(time->to, start_time));
}
