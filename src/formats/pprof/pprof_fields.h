/* The field numbers of pprof's profile.proto, by message. Each _END is above those that foldstack uses. */
#pragma once

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_DROP_FRAMES,
    PROFILE_KEEP_FRAMES,
    PROFILE_TIME,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_COMMENT,
    PROFILE_DEFAULT_SAMPLE_TYPE,
    PROFILE_END,
};

enum {
    VALUE_TYPE_TYPE = 1,
    VALUE_TYPE_UNIT,
    VALUE_TYPE_END,
};

enum {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES,
    SAMPLE_LABEL,
};

enum {
    LABEL_KEY = 1,
    LABEL_TEXT,
    LABEL_NUMBER,
    LABEL_END,
};

/* Of a mapping, a location and a function. */
enum {
    PPROF_ID = 1,
};

enum {
    MAPPING_START = 2,
    MAPPING_LIMIT,
    MAPPING_FILE_OFFSET,
    MAPPING_PATH,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_END,
};

enum {
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS,
    LOCATION_LINE,
};

enum {
    LINE_FUNCTION = 1,
    LINE_NUMBER,
    LINE_END,
};

enum {
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME,
    FUNCTION_FILE,
    FUNCTION_END,
};
