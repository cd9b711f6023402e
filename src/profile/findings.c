#include "profile/findings.h"

#include "base/limits.h"

void findings_deinit(struct findings *findings)
{
    event_table_deinit(&findings->events);
    vector_deinit(&findings->notes);
    id_map_deinit(&findings->note_indexes);
    error_destroy(findings->loss);
    error_destroy(findings->refusal);
    *findings = (struct findings){ 0 };
}

void findings_warn(struct findings *findings, uint64_t line, const char *problem, struct slice text)
{
    if (findings->warning_count++ >= WARNINGS_KEPT)
        return;

    struct warning *warning = &findings->warnings[findings->warning_count - 1];
    struct slice shown = slice_head(text, sizeof(warning->excerpt) - sizeof("..."));

    *warning = (struct warning){ .line = line, .problem = problem };
    for (size_t i = 0; i < shown.len; i++)
        warning->excerpt[i] = (char)(shown.data[i] ? shown.data[i] : '?');
    if (shown.len < text.len)
        memset(warning->excerpt + shown.len, '.', 3);
}

void findings_note(struct findings *findings, const struct note_kind *kind, const char *item, uint64_t count)
{
    for (uint64_t key = (uintptr_t)kind << 32 ^ (uintptr_t)item;; key++) {
        uint32_t index = id_map_intern(&findings->note_indexes, key, (uint32_t)findings->notes.len + 1) - 1;

        if (index >= findings->notes.len)
            vector_push(&findings->notes, (struct note){ kind, item });

        struct note *note = &findings->notes.items[index];
        if (note->kind == kind && note->item == item) {
            note->count += count;
            return;
        }
    }
}

void findings_add_lost_samples(struct findings *findings, uint64_t count)
{
    findings->lost_samples += MIN_OF(count, UINT64_MAX - findings->lost_samples);
}

static void keep_at_line(struct error **first, uint64_t line, const char *message)
{
    if (*first)
        return;
    *first = error_create(ERROR_FAILED, "%s", message);
    (*first)->line = line;
}

void findings_lose(struct findings *findings, uint64_t line, const char *message)
{
    keep_at_line(&findings->loss, line, message);
}

void findings_refuse(struct findings *findings, uint64_t line, const char *message)
{
    keep_at_line(&findings->refusal, line, message);
}

static void move_error(struct error **to, struct error **from, uint64_t lines_before)
{
    if (*from && (*from)->line)
        (*from)->line += lines_before;
    error_keep_first(to, *from);
    *from = NULL;
}

void findings_append(struct findings *findings, struct findings *next)
{
    for (uint64_t i = 0; i < next->warning_count && findings->warning_count + i < WARNINGS_KEPT; i++) {
        struct warning *warning = &findings->warnings[findings->warning_count + i];

        *warning = next->warnings[i];
        warning->line += findings->lines;
    }
    findings->warning_count += next->warning_count;
    vector_for_each (note, &next->notes)
        findings_note(findings, note->kind, note->item, note->count);
    move_error(&findings->loss, &next->loss, findings->lines);
    move_error(&findings->refusal, &next->refusal, findings->lines);
    findings->lines += next->lines;
    findings_add_lost_samples(findings, next->lost_samples);
    findings->unclosed_braces += next->unclosed_braces;
    if (!event_table_merge(&findings->events, &next->events))
        findings_refuse(findings, findings->lines, "by this line, the " WEIGHT_LIMIT_MESSAGE);
    findings_deinit(next);
}
