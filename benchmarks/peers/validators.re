/* RFC 8259 and RFC 3986 for re2c. The benchmark puts uri.defs in place of its name. */
#include <stddef.h>
#include <string.h>

#define MAX_DEPTH 1024

/*!re2c
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = p;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    ws = [ \t\r\n]*;
    tail = [\x80-\xBF];
    wide = [\xC2-\xDF] tail
         | ([\xE0] [\xA0-\xBF] | [\xE1-\xEC\xEE\xEF] tail | [\xED] [\x80-\x9F]) tail
         | ([\xF0] [\x90-\xBF] | [\xF1-\xF3] tail | [\xF4] [\x80-\x8F]) tail tail;
    string = ["] ([\x20\x21\x23-\x5B\x5D-\x7F] | wide | [\\] (["\\/bfnrt] | "u" [0-9A-Fa-f]{4}))* ["];
    number = "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)? ([eE] [+-]? [0-9]+)?;
    uri.defs
*/

/* A zero byte must follow the text. re2c has no stack, so that part is written by hand. */
int json(const unsigned char *p, size_t size) {
    const unsigned char *end = p + size, *marker;
    char in_object[MAX_DEPTH];
    int depth = 0;
value:
    /*!re2c
        ws ("true" | "false" | "null" | number | string | "[" ws "]" | "{" ws "}") { goto after; }
        ws "[" { if (depth == MAX_DEPTH) return 0; in_object[depth++] = 0; goto value; }
        ws "{" { if (depth == MAX_DEPTH) return 0; in_object[depth++] = 1; goto key; }
        * { return 0; }
    */
key:
    /*!re2c
        ws string ws ":" { goto value; }
        * { return 0; }
    */
after:
    /*!re2c
        ws "," { if (!depth) return 0; if (in_object[depth - 1]) goto key; goto value; }
        ws "]" { if (!depth || in_object[--depth]) return 0; goto after; }
        ws "}" { if (!depth || !in_object[--depth]) return 0; goto after; }
        ws [\x00] { return !depth && p == end + 1; }
        * { return 0; }
    */
}

/* A verdict for each line. All end with a line feed. */
void uris(const unsigned char *p, size_t size, char *verdicts) {
    const unsigned char *end = p + size, *marker;
    while (p < end) {
        const unsigned char *start = p;
        /*!re2c
            uri "\n" { *verdicts++ = 1; continue; }
            * { *verdicts++ = 0; p = (const unsigned char *)memchr(start, '\n', end - start) + 1; continue; }
        */
    }
}
