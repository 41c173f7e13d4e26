#define ${NAME}_COUNT(array) (sizeof(array) / sizeof *(array))

/* One of a list that is sorted by its bytes. */
typedef struct { const char *text; int number; } ${name}_entry;

/* With a table, a value has `width` inputs; without, it sets its own input to `width`. */
typedef struct { int place, field, size, width; const int8_t *table; } ${name}_feature;

/* The features that an item surely has, and those that it may have. */
typedef struct { uint64_t sure, unsure; } ${name}_code;

/* A step of a rule: what it gives to an item, and what the network then sees of a node. */
typedef struct { int op, name; uint64_t features, seen; } ${name}_action;
