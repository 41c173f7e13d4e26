// An ECP5's DP16KD, for which Yosys has no behaviour, with port A writing and port B reading.
// OCEB alone clocks the output register, as in Lattice's own models of its block RAMs.
module block_ram #(parameter WIDTH_A = 18, WIDTH_B = 18, REGISTERED = 0) (
    input CLKA, CEA, WEA, CLKB, CEB, OCEB,
    input [13:0] ADA, ADB,
    input [17:0] DIA,
    output [17:0] DOB
);
    reg [17:0] words [0:1023];
    reg [17:0] latched = 0, registered = 0;
    integer n;
    initial for (n = 0; n < 1024; n = n + 1) words[n] = 0;

    // Addresses count data bits, so widths below 9 skip the ninth bit of each byte.
    function [4:0] first_bit(input [3:0] address, input [4:0] width);
        first_bit = width == 18 ? 0 : address[3] * 9 + address[2:0] / width * width;
    endfunction

    // At width 18, the two lowest address pins enable the bytes.
    wire [17:0] enabled = WIDTH_A == 18 ? {{9{ADA[1]}}, {9{ADA[0]}}} : (1 << WIDTH_A) - 1;
    wire [17:0] mask = enabled << first_bit(ADA[3:0], WIDTH_A);
    wire [17:0] data = DIA << first_bit(ADA[3:0], WIDTH_A);

    always @(posedge CLKA)
        if (CEA && WEA) words[ADA[13:4]] <= words[ADA[13:4]] & ~mask | data & mask;

    always @(posedge CLKB) begin
        if (CEB) latched <= words[ADB[13:4]] >> first_bit(ADB[3:0], WIDTH_B);
        if (OCEB) registered <= latched;
    end

    assign DOB = REGISTERED ? registered : latched;
endmodule
