#include "profile/outcome.h"

#include "base/limits.h"

void outcome_deinit(struct outcome *outcome)
{
    event_table_deinit(&outcome->events);
    vector_deinit(&outcome->notes);
    id_map_deinit(&outcome->note_indexes);
    error_destroy(outcome->loss);
    error_destroy(outcome->refusal);
    *outcome = (struct outcome){ 0 };
}

void outcome_warn(struct outcome *outcome, uint64_t line, const char *problem, struct slice text)
{
    if (outcome->warning_count++ >= WARNINGS_KEPT)
        return;

    struct warning *warning = &outcome->warnings[outcome->warning_count - 1];
    struct slice shown = slice_head(text, sizeof(warning->excerpt) - sizeof("..."));

    *warning = (struct warning){ .line = line, .problem = problem };
    for (size_t i = 0; i < shown.len; i++)
        warning->excerpt[i] = (char)(shown.data[i] ? shown.data[i] : '?');
    if (shown.len < text.len)
        memset(warning->excerpt + shown.len, '.', 3);
}

void outcome_note(struct outcome *outcome, const struct note_kind *kind, const char *item, uint64_t count)
{
    for (uint64_t key = (uintptr_t)kind << 32 ^ (uintptr_t)item;; key++) {
        uint32_t index = id_map_intern(&outcome->note_indexes, key, (uint32_t)outcome->notes.len + 1) - 1;

        if (index >= outcome->notes.len)
            vector_push(&outcome->notes, (struct note){ kind, item });

        struct note *note = &outcome->notes.items[index];
        if (note->kind == kind && note->item == item) {
            note->count += count;
            return;
        }
    }
}

void outcome_add_lost_samples(struct outcome *outcome, uint64_t count)
{
    outcome->lost_samples += MIN_OF(count, UINT64_MAX - outcome->lost_samples);
}

static void keep_at_line(struct error **first, uint64_t line, const char *message)
{
    if (*first)
        return;
    *first = error_create(ERROR_FAILED, "%s", message);
    (*first)->line = line;
}

void outcome_lose(struct outcome *outcome, uint64_t line, const char *message)
{
    keep_at_line(&outcome->loss, line, message);
}

void outcome_refuse(struct outcome *outcome, uint64_t line, const char *message)
{
    keep_at_line(&outcome->refusal, line, message);
}

static void move_error(struct error **to, struct error **from, uint64_t lines_before)
{
    if (*from && (*from)->line)
        (*from)->line += lines_before;
    error_keep_first(to, *from);
    *from = NULL;
}

void outcome_append(struct outcome *outcome, struct outcome *next)
{
    outcome_add_times(outcome, next->earliest_time, next->time_end);
    for (uint64_t i = 0; i < next->warning_count && outcome->warning_count + i < WARNINGS_KEPT; i++) {
        struct warning *warning = &outcome->warnings[outcome->warning_count + i];

        *warning = next->warnings[i];
        warning->line += outcome->lines;
    }
    outcome->warning_count += next->warning_count;
    vector_for_each (note, &next->notes)
        outcome_note(outcome, note->kind, note->item, note->count);
    move_error(&outcome->loss, &next->loss, outcome->lines);
    move_error(&outcome->refusal, &next->refusal, outcome->lines);
    outcome->lines += next->lines;
    outcome_add_lost_samples(outcome, next->lost_samples);
    outcome->unclosed_braces += next->unclosed_braces;
    outcome->has_frames |= next->has_frames;
    if (!event_table_merge(&outcome->events, &next->events))
        outcome_refuse(outcome, outcome->lines, "by this line, the " WEIGHT_LIMIT_MESSAGE);
    outcome_deinit(next);
}

static struct slice interned(struct name_table *names, struct slice text)
{
    return name_table_get(names, name_table_intern(names, text));
}

void outcome_move_names(struct outcome *outcome, struct name_table *from, struct name_table *to)
{
    struct outcome moved = { 0 };

    vector_for_each (event, &outcome->events.events) {
        event->name = name_table_intern(to, name_table_get(from, event->name));
        event->units.first.name = interned(to, event->units.first.name);
        event->units.second.name = interned(to, event->units.second.name);
    }
    event_table_sort(&outcome->events);
    vector_for_each (note, &outcome->notes) {
        struct slice item = slice_from_string(note->item ? note->item : "");
        bool is_in_table = item.len && interned(from, item).data == item.data;

        outcome_note(&moved, note->kind, is_in_table ? interned(to, item).data : note->item, note->count);
    }
    vector_deinit(&outcome->notes);
    id_map_deinit(&outcome->note_indexes);
    outcome->notes = moved.notes;
    outcome->note_indexes = moved.note_indexes;
}
