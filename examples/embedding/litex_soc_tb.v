// Does on the bus of litex_soc.py what its firmware would: writes three lines, and reads the counts.
module litex_soc_tb;
    parameter CHECKER = 0;
    localparam BYTE = CHECKER, GOOD = CHECKER + 4, BAD = CHECKER + 8;
    localparam [8*30-1:0] TEXT = "{\"a\": [1, 2]}\n[1, 2\n[[], {} ]\n";

    reg clk = 0, rst = 1, active = 0, writing = 0;
    reg [31:0] address = 0, written = 0, good;
    wire [31:0] read;
    wire done;
    integer at;

    soc soc (
        .clk(clk), .rst(rst),
        .bus_adr(address[31:2]), .bus_dat_w(written), .bus_dat_r(read), .bus_sel(4'hf),
        .bus_cyc(active), .bus_stb(active), .bus_we(writing), .bus_ack(done),
        .bus_cti(3'd0), .bus_bte(2'd0), .bus_err()
    );

    always #1 clk = !clk;

    task transfer(input write, input [31:0] to, input [31:0] value);
        begin
            @(posedge clk) {active, writing, address, written} <= {1'b1, write, to, value};
            @(posedge clk);
            while (done !== 1) @(posedge clk);
            active <= 0;
        end
    endtask

    initial begin
        repeat (2) @(posedge clk);
        rst <= 0;
        for (at = 29; at >= 0; at = at - 1) transfer(1, BYTE, TEXT[8*at +: 8]);
        repeat (50) @(posedge clk);
        transfer(0, GOOD, 0);
        good = read;
        transfer(0, BAD, 0);
        $display("%0d good, %0d bad", good, read);
        $finish(0);
    end
endmodule
