/* RFC 8259 and RFC 3986 for Ragel. The benchmark puts uri.defs in place of its name. */
#include <stddef.h>
#include <string.h>

#define MAX_DEPTH 1024

%%{
    machine json;
    alphtype unsigned char;
    prepush { if (top == MAX_DEPTH) return 0; }

    ws = [ \t\r\n]*;
    tail = 0x80..0xBF;
    wide = 0xC2..0xDF tail
         | (0xE0 0xA0..0xBF | (0xE1..0xEC | 0xEE..0xEF) tail | 0xED 0x80..0x9F) tail
         | (0xF0 0x90..0xBF | 0xF1..0xF3 tail | 0xF4 0x80..0x8F) tail tail;
    string = '"' (0x20..0x7F - ["\\] | wide | '\\' (["\\/bfnrt] | 'u' xdigit{4}))* '"';
    number = '-'? ('0' | [1-9] digit*) ('.' digit+)? ([eE] [+\-]? digit+)?;
    value = 'true' | 'false' | 'null' | number | string
          | '[' @{ fcall array; } | '{' @{ fcall object; };
    member = string ws ':' ws value ws;
    array := ws (value ws (',' ws value ws)*)? ']' @{ fret; };
    object := ws (member (',' ws member)*)? '}' @{ fret; };
    main := ws value ws;
    write data;
}%%

int json(const unsigned char *p, size_t size) {
    const unsigned char *pe = p + size;
    int cs, top, stack[MAX_DEPTH];
    %% write init;
    %% write exec;
    return cs >= json_first_final && top == 0;
}

%%{
    machine uris;
    alphtype unsigned char;
    uri.defs
    main := uri '\n' @{ *verdicts++ = 1; fgoto main; };
    write data;
}%%

/* A verdict for each line. All end with a line feed. */
void uris(const unsigned char *p, size_t size, char *verdicts) {
    const unsigned char *pe = p + size;
    while (p < pe) {
        int cs;
        %% write init;
        %% write exec;
        if (p < pe) {
            *verdicts++ = 0;
            p = (const unsigned char *)memchr(p, '\n', pe - p) + 1;
        }
    }
}
