// The far end of a virtual board's serial line. It reads events from standard input, one hex number
// a line, acts them out on the board's RX pin, and prints each byte that appears on its TX pin.
module parsegate__virtual;
    parameter CLOCKS_PER_BIT = 4;
    parameter PATIENCE = 0;

    // An event below SETTLE is a byte. One from BREAK on holds the line low for (event - BREAK) clocks.
    localparam SETTLE = 'h100, RESET = 'h101, BREAK = 'h200;
    localparam STDIN = 32'h8000_0000, STDOUT = 32'h8000_0001;
    localparam QUIET = 12 * CLOCKS_PER_BIT + 16 + PATIENCE;

    reg clk = 0, rst = 1, rx = 1, settling = 0;
    wire tx;
    reg [8:0] sending = 0, heard = 0;
    integer wait_clocks = 2, bits_left = 0, quiet = 0, phase = 0, unflushed = 0, next, fields;

    parsegate__system board (.clk(clk), .rst(rst), .rx(rx), .tx(tx), .leds());

    always #1 clk = !clk;

    always @(posedge clk) begin
        quiet <= tx ? quiet + 1 : 0;
        if (wait_clocks > 1) begin
            wait_clocks <= wait_clocks - 1;
        end else if (bits_left != 0) begin
            {sending, rx} <= {1'b1, sending};
            bits_left <= bits_left - 1;
            wait_clocks <= CLOCKS_PER_BIT;
        end else if (settling) begin
            if (quiet > QUIET) begin
                $fwrite(STDOUT, "-\n");
                $fflush(STDOUT);
                settling <= 0;
            end
        end else begin
            fields = $fscanf(STDIN, "%h", next);
            if (fields != 1) $finish;
            rst <= next == RESET;
            rx <= next == SETTLE || next == RESET;
            if (next < SETTLE) begin
                sending <= {1'b1, next[7:0]};
                bits_left <= 9;
                wait_clocks <= CLOCKS_PER_BIT;
            end else if (next >= BREAK) begin
                sending <= 9'h1ff;
                bits_left <= 1;
                wait_clocks <= next - BREAK;
            end else if (next == SETTLE) begin
                settling <= 1;
                quiet <= 0;
            end
        end
    end

    always @(posedge clk) begin
        if (phase != 0 || tx === 0) phase <= phase + 1;
        if (phase % CLOCKS_PER_BIT == CLOCKS_PER_BIT / 2) heard <= {tx, heard[8:1]};
        if (phase == 9 * CLOCKS_PER_BIT + CLOCKS_PER_BIT / 2 + 1) begin
            phase <= 0;
            if (heard[8]) $fwrite(STDOUT, "%h\n", heard[7:0]);
            // The host takes a long silence for a lost frame.
            unflushed <= (unflushed + 1) % 64;
            if (unflushed == 63) $fflush(STDOUT);
        end
    end
endmodule
