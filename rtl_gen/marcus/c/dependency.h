typedef struct {
    const char *form;  /* in: UTF-8, composed (NFC) */
    int tag;           /* in: from ${name}_tag, or 0 to have it guessed; out: a row of ${name}_tags */
    int head;          /* out: counted from 1, with 0 for the root */
    const char *label; /* out */
} ${name}_word;

/* The parser's record of a word. Node 0 is all zero, and stands for no word. */
typedef struct {
    int spelling[5]; /* for the tagger: word, guess, suffix, prefix, shape */
    int fields[14];  /* for the parser: word, tag, then six for each side's dependents */
    int below, source;
} ${name}_node;

enum { ${NAME}_UNKNOWN = 1, ${NAME}_RESERVED, ${NAME}_LEFT = 2, ${NAME}_RIGHT = 8, ${NAME}_DISTANCE = 14 };

/* The number of the nearest tag that the model has, or 0. Give "_" for an empty column. */
static inline int ${name}_tag(const char *upos, const char *xpos, const char *feats)
{
    for (int blank = 0; blank < 4; blank++)
        for (int tag = ${NAME}_RESERVED; tag < ${NAME}_TAGS; tag++)
            if (!strcmp(${name}_tags[tag][0], upos)
                && !strcmp(${name}_tags[tag][1], blank & 1 ? "_" : xpos)
                && !strcmp(${name}_tags[tag][2], blank & 2 ? "_" : feats))
                return tag;
    return 0;
}

/* Writes the inputs for one feature's value, and returns the place of the next. */
static inline int8_t *${name}_input(const ${name}_feature *feature, int value, int8_t *inputs)
{
    if (value >= feature->size) value = ${NAME}_UNKNOWN;
    if (feature->table) {
        memcpy(inputs, feature->table + value * feature->width, (size_t)feature->width);
        return inputs + feature->width;
    }
    memset(inputs, 0, (size_t)feature->size);
    inputs[value] = (int8_t)feature->width;
    return inputs + feature->size;
}

#if ${NAME}_HAS_TAGGER
static inline int ${name}_shape(const char *form)
{
    int shape = 0, small = 0;
    for (const char *c = form; *c; c++) {
        if (*c >= 'A' && *c <= 'Z') shape |= c == form ? 1 : 2;
        if (*c >= 'a' && *c <= 'z') small = 1;
        if (*c >= '0' && *c <= '9') shape |= 8;
        if (*c == '-') shape |= 16;
        if (strchr("./:@_,", *c)) shape |= 32;
    }
    return ${NAME}_RESERVED + (shape & 3 && !small ? shape | 4 : shape);
}

/* The longest listed suffix, of up to five characters, and prefix, of up to three. */
static inline void ${name}_affixes(const char *form, int *suffix, int *prefix)
{
    char normal[${NAME}_LONGEST + 1], *edge;
    const char *tail = form + strlen(form);
    for (int taken = 0; tail > form && taken < 5;) taken += !${name}_continues(*--tail);
    *suffix = *prefix = ${NAME}_UNKNOWN;
    for (edge = ${name}_normalise(tail, 5, normal); *edge && *suffix == ${NAME}_UNKNOWN; edge++)
        *suffix = ${NAME}_FIND(edge, ${name}_suffixes, ${NAME}_UNKNOWN);
    edge = normal + strlen(${name}_normalise(form, 3, normal));
    for (; edge > normal && *prefix == ${NAME}_UNKNOWN; *--edge = 0)
        *prefix = ${NAME}_FIND(normal, ${name}_prefixes, ${NAME}_UNKNOWN);
}

static inline void ${name}_guess_tags(${name}_word words[], ${name}_node nodes[], int end)
{
    int8_t inputs[${NAME}_TAGGER_INPUTS];
    int32_t scores[${NAME}_TAGGER_OUTPUTS];
    for (int node = 1; node < end; node++) {
        int *spelling = nodes[node].spelling;
        spelling[0] = nodes[node].fields[0];
        ${name}_affixes(words[nodes[node].source].form, &spelling[2], &spelling[3]);
        spelling[4] = ${name}_shape(words[nodes[node].source].form);
    }
    for (int node = 1; node < end; node++) {
        int8_t *next = inputs;
        for (size_t n = 0; n < ${NAME}_COUNT(${name}_tagger_feature_table); n++) {
            const ${name}_feature *feature = &${name}_tagger_feature_table[n];
            int other = node + feature->place;
            other = other > 0 && other < end ? other : 0;
            next = ${name}_input(feature, nodes[other].spelling[feature->field], next);
        }
        int guess = ${name}_tagger_infer(inputs, scores);
        nodes[node].spelling[1] = ${NAME}_RESERVED + guess;
        if (!nodes[node].fields[1]) nodes[node].fields[1] = ${NAME}_FIRST_GUESS + guess;
    }
}
#endif

static inline int ${name}_skips(const ${name}_word *word)
{
#if ${NAME}_SKIPS_PUNCTUATION
    char character[5];
    for (const char *rest = word->form; *rest;) {
        rest = ${name}_character(rest, character);
        if (!strstr(${name}_punctuation, character)) return 0;
    }
#endif
    return ${NAME}_SKIPS_PUNCTUATION && !word->tag;
}

/* The best of the moves that can be made, with a word on the stack. */
static inline int ${name}_choose(const ${name}_node nodes[], int top, int front, int end)
{
    int8_t inputs[${NAME}_INPUTS], *next = inputs;
    int32_t scores[${NAME}_OUTPUTS];
    int places[7] = {top, nodes[top].below, nodes[nodes[top].below].below}, best = -1;
    for (int n = 0; n < 4; n++) places[3 + n] = front + n < end ? front + n : 0;
    for (size_t n = 0; n < ${NAME}_COUNT(${name}_feature_table); n++) {
        const ${name}_feature *feature = &${name}_feature_table[n];
        int node = places[feature->place], following = places[feature->place ? 0 : 3], value = 0;
        if (feature->field != ${NAME}_DISTANCE) value = nodes[node].fields[feature->field];
        else if (node && following) value = following - node < 10 ? following - node : 10;
        next = ${name}_input(feature, value, next);
    }
    ${name}_infer(inputs, scores);
    for (int move = 0; move < ${NAME}_OUTPUTS; move++) {
        int can = move <= ${NAME}_LEFT_MOVES ? front < end : places[1];
        if (can && (best < 0 || scores[move] > scores[best])) best = move;
    }
    return best;
}

/* Tags and parses one sentence. `nodes` is room to work in, for `count` + 1. Nothing is allocated. */
static inline void ${name}_parse(${name}_word words[], int count, ${name}_node nodes[])
{
    char normal[${NAME}_LONGEST + 1];
    int skipped = 0, top = 0, front = 1, end = 1;
    if (count < 1) return;
    memset(nodes, 0, ((size_t)count + 1) * sizeof *nodes);
    for (int n = 0; n < count; n++) skipped += ${name}_skips(&words[n]);
    for (int n = 0; n < count; n++) {
        words[n].label = NULL;
        if (skipped < count && ${name}_skips(&words[n])) continue;
        ${name}_normalise(words[n].form, ${NAME}_LONGEST + 1, normal);
        nodes[end].fields[0] = ${NAME}_FIND(normal, ${name}_words, ${NAME}_UNKNOWN);
        nodes[end].fields[1] = words[n].tag || ${NAME}_HAS_TAGGER ? words[n].tag : ${NAME}_UNKNOWN;
        nodes[end++].source = n;
    }
#if ${NAME}_HAS_TAGGER
    ${name}_guess_tags(words, nodes, end);
#endif
    for (int node = 1; node < end; node++) words[nodes[node].source].tag = nodes[node].fields[1];
    while (front < end || nodes[top].below) {
        int move = top ? ${name}_choose(nodes, top, front, end) : 0;
        if (!move) {
            nodes[front].below = top;
            top = front++;
            continue;
        }
        int leftward = move <= ${NAME}_LEFT_MOVES, head = leftward ? front : nodes[top].below;
        int *side = nodes[head].fields + (leftward ? ${NAME}_LEFT : ${NAME}_RIGHT);
        side[5] = side[4], side[4] = side[2], side[3] = side[1];
        side[2] = move, side[1] = nodes[top].fields[1], side[0] = nodes[top].fields[0];
        words[nodes[top].source].head = nodes[head].source + 1;
        words[nodes[top].source].label = ${name}_output_names[move];
        top = nodes[top].below;
    }
    words[nodes[top].source].head = 0;
    words[nodes[top].source].label = ${NAME}_ROOT_LABEL;
    for (int n = 0; n < count; n++)
        if (!words[n].label)
            words[n].tag = ${NAME}_TAGS, words[n].head = nodes[top].source + 1, words[n].label = "punct";
}
