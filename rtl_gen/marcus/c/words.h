static inline int ${name}_compare(const void *text, const void *entry)
{
    return strcmp((const char *)text, ((const ${name}_entry *)entry)->text);
}

static inline int ${name}_find(const char *text, const ${name}_entry *list, size_t count, int missing)
{
    const void *found = *text ? bsearch(text, list, count, sizeof *list, ${name}_compare) : NULL;
    return found ? ((const ${name}_entry *)found)->number : missing;
}
#define ${NAME}_FIND(text, list, missing) ${name}_find(text, list, ${NAME}_COUNT(list), missing)

static inline int ${name}_continues(char byte) { return (byte & 0xC0) == 0x80; }

/* Copies the first UTF-8 character of `text`, and returns the rest. */
static inline const char *${name}_character(const char *text, char character[5])
{
    int length = 0;
    do character[length++] = *text++; while (length < 4 && ${name}_continues(*text));
    character[length] = 0;
    return text;
}

/* Up to `limit` characters as the lists spell them; "" if they are too long to be listed. */
static inline char *${name}_normalise(const char *text, int limit, char normal[${NAME}_LONGEST + 1])
{
    size_t length = 0;
    for (*normal = 0; *text && limit; limit--) {
        char character[5];
        const char *piece = character;
        int change;
        text = ${name}_character(text, character);
        change = ${NAME}_FIND(character, ${name}_replaced, -1);
        if (change >= 0) piece = ${name}_replacements[change];
        if (length + strlen(piece) > ${NAME}_LONGEST) { *normal = 0; break; }
        memcpy(normal + length, piece, strlen(piece) + 1);
        length += strlen(piece);
    }
    return normal;
}
