"""Writes an input as a pprof profile, with a sample type for each event."""
from pprof_files import Profile


def pprof(source):
    events = sorted({sample.event for sample in source.samples})
    profile = Profile(*((event, "count") for event in events), default=source.samples[0].event,
                      id_step=source.style["id_step"], is_packed=source.style["is_packed"])
    locations = {}

    def line(frame):
        file, _, number = (frame.line or "").partition(":")
        return profile.line(frame.symbol, file, int(number or 0))

    def location(frames):
        if frames not in locations:
            locations[frames] = profile.location(*map(line, frames), mapping=profile.mapping(frames[0].module))
        return locations[frames]

    for sample in source.samples:
        # Neighbours in one module may be a function and what is inlined into it.
        groups = []
        for frame in sample.frames:
            if groups and groups[-1][0].module == frame.module:
                groups[-1] += (frame,)
            else:
                groups.append((frame,))
        labels = {key: getattr(sample, key) for key in ("comm", "pid", "tid", "cpu")
                  if getattr(sample, key) is not None}
        profile.sample(list(map(location, groups)), *(sample.period * (event == sample.event) for event in events),
                       **labels)
    return profile.bytes(source.style["has_strings_first"])
