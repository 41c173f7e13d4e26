#ifndef ${NAME}_STACK_DEPTH
#define ${NAME}_STACK_DEPTH 32
#endif

enum { ${NAME}_ACCEPTED, ${NAME}_REJECTED, ${NAME}_OVERFLOWED, ${NAME}_RUNNING };
enum {
    ${NAME}_CREATE, ${NAME}_INSERT, ${NAME}_ATTACH, ${NAME}_LABEL, ${NAME}_DROP, ${NAME}_HOLD,
    ${NAME}_SWITCH, ${NAME}_MARK, ${NAME}_ACTIVATE, ${NAME}_STOP, ${NAME}_FIRE = 7
};

/* A piece of the tree. CREATE and INSERT make `node`, LABEL adds to its label, and ATTACH gives it
   `child`; `name` is one of ${name}_names. For FIRE it is one of ${name}_output_names.
   Node 2 is the root, ${name}_names[1], and the word at index n is node 2n + 1. */
typedef struct { int op, name, node, child; } ${name}_record;

typedef struct { int node; ${name}_code code; uint64_t seen; } ${name}_item;

typedef struct {
    ${name}_item stack[${NAME}_STACK_DEPTH], buffer[5];
    int depth, filled, read, last_node, count, made, room;
    const char *const *words;
    ${name}_record *records;
} ${name}_machine;

/* A word's row of ${name}_codes; 0 if the lexicon lacks it. */
static inline int ${name}_look_up(const char *word)
{
    char normal[${NAME}_LONGEST + 1];
    return ${NAME}_FIND(${name}_normalise(word, ${NAME}_LONGEST + 1, normal), ${name}_words, 0);
}

static inline void ${name}_fill(${name}_machine *m)
{
    for (; m->filled < 3; m->read++) {
        ${name}_item item = {0, {1, 0}, 0}; /* past the last word: the feature `end` */
        if (m->read < m->count) {
            item.node = 2 * m->read + 1;
            item.code = ${name}_codes[${name}_look_up(m->words[m->read])];
        }
        m->buffer[m->filled++] = item;
    }
}

static inline int ${name}_note(${name}_machine *m, int op, int name, int node, int child)
{
    ${name}_record record = {op, name, node, child};
    if (m->made == m->room) return ${NAME}_OVERFLOWED;
    m->records[m->made++] = record;
    return ${NAME}_RUNNING;
}

static inline int ${name}_act(${name}_machine *m, const ${name}_action *action)
{
    ${name}_item *top = &m->stack[m->depth - 1], *buffer = m->buffer, moved = buffer[0];
    int op = action->op, status = ${NAME}_RUNNING;
    int pushes = op == ${NAME}_CREATE || op == ${NAME}_HOLD;
    int inserts = op == ${NAME}_INSERT || op == ${NAME}_DROP;
    int attaches = op == ${NAME}_ATTACH && moved.node;
    if (((op == ${NAME}_HOLD || op == ${NAME}_MARK) && !moved.node)
        || (op == ${NAME}_SWITCH && !buffer[1].node) || (op == ${NAME}_DROP && m->depth == 1)
        || ((op == ${NAME}_ATTACH || op == ${NAME}_LABEL) && top->node % 2))
        return ${NAME}_REJECTED;
    if (op == ${NAME}_STOP) return m->depth > 1 || moved.node ? ${NAME}_REJECTED : ${NAME}_ACCEPTED;
    if ((pushes && m->depth == ${NAME}_STACK_DEPTH) || (inserts && m->filled == 5))
        return ${NAME}_OVERFLOWED;

    if (op == ${NAME}_CREATE || op == ${NAME}_INSERT) {
        moved.node = m->last_node += 2, moved.code.sure = action->features, moved.code.unsure = 0;
        status = ${name}_note(m, op, action->name, moved.node, 0);
    }
    if (op == ${NAME}_LABEL || attaches) {
        top->seen |= action->seen;
        status = ${name}_note(m, op, action->name, top->node, attaches ? moved.node : 0);
    }
    if (op == ${NAME}_ACTIVATE && ${NAME}_SEES_PACKETS) top->seen = action->seen;
    if (op == ${NAME}_SWITCH) buffer[0] = buffer[1], buffer[1] = moved;
    if (op == ${NAME}_MARK) buffer->code.sure |= action->features;
    if (op == ${NAME}_DROP) moved = m->stack[--m->depth];
    if (pushes) moved.seen = action->seen, m->stack[m->depth++] = moved;
    if (inserts) memmove(buffer + 1, buffer, (size_t)m->filled++ * sizeof *buffer), *buffer = moved;
    if (op == ${NAME}_HOLD || attaches) memmove(buffer, buffer + 1, (size_t)--m->filled * sizeof *buffer);
    ${name}_fill(m);
    return status;
}

static inline int ${name}_step(${name}_machine *m)
{
    int8_t inputs[${NAME}_INPUTS];
    int32_t scores[${NAME}_OUTPUTS];
    for (int n = 0; n < ${NAME}_STACK_INPUTS; n++) inputs[n] = m->stack[m->depth - 1].seen >> n & 1 ? 2 : 0;
    for (int n = 0; n < ${NAME}_INPUTS - ${NAME}_STACK_INPUTS; n++) {
        ${name}_code code = m->buffer[${name}_buffer_inputs[n][0]].code;
        int bit = ${name}_buffer_inputs[n][1];
        inputs[${NAME}_STACK_INPUTS + n] = (int8_t)(code.sure >> bit & 1 ? 2 : code.unsure >> bit & 1);
    }
    int rule = ${name}_infer(inputs, scores), action = ${name}_first_actions[rule];
    if (scores[rule] < ${NAME}_FLOOR) return ${NAME}_REJECTED;
    int status = ${name}_note(m, ${NAME}_FIRE, rule, 0, 0);
    while (status == ${NAME}_RUNNING && action < ${name}_first_actions[rule + 1])
        status = ${name}_act(m, &${name}_actions[action++]);
    return status;
}

/* Whether several words, and over a third of them all, are unknown. */
static inline int ${name}_too_many_unknown(const char *const words[], int count)
{
    int unknown = 0, marks = 0;
    for (int n = 0; n < count; n++) {
        int row = ${name}_look_up(words[n]);
        unknown += !row;
        marks += row && strchr("!\"#$$%&'()*+,-./:;<=>?@[\\]^_`{|}~", *words[n]);
    }
    return unknown > 1 && 3 * unknown > count - marks;
}

/* Parses `count` words, in composed (NFC) UTF-8, and returns ACCEPTED, REJECTED or OVERFLOWED.
   `*length` is the room in `records`, and then the number made; 8 * count + 64 is ample. */
static inline int ${name}_parse(const char *const words[], int count, ${name}_record records[], int *length)
{
    ${name}_machine m;
    int status;
    memset(&m, 0, sizeof m);
    m.words = words, m.count = count, m.records = records, m.room = *length;
    m.depth = 1, m.stack[0].node = m.last_node = 2, m.stack[0].seen = ${NAME}_ROOT_SEEN;
    ${name}_fill(&m);
    do status = ${name}_step(&m); while (status == ${NAME}_RUNNING);
    *length = m.made;
    return ${name}_too_many_unknown(words, count) ? ${NAME}_REJECTED : status;
}
