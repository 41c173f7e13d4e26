// Sends four Ethernet frames, back to back, through the filter as a 10G MAC would, and prints the
// payloads of those that pass. TUSER stands for whatever must stay with a frame, here a port.
module udp_filter_tb;
    localparam HEADERS = 14 + 20 + 8, SHORTEST = 60;

    reg clk = 0, rst = 1, last = 0, valid = 0;
    reg [63:0] data = 0;
    reg [7:0] keep = 0;
    reg [3:0] port = 0;
    wire [63:0] out_data;
    wire [7:0] out_keep;
    wire [3:0] out_port;
    wire [2:0] status;
    wire ready, out_last, out_valid, judged;

    udp_filter filter (
        .clk(clk), .rst(rst),
        .s_axis_tdata(data), .s_axis_tkeep(keep), .s_axis_tuser(port), .s_axis_tlast(last),
        .s_axis_tvalid(valid), .s_axis_tready(ready),
        .m_axis_tdata(out_data), .m_axis_tkeep(out_keep), .m_axis_tuser(out_port),
        .m_axis_tlast(out_last), .m_axis_tvalid(out_valid), .m_axis_tready(1'b1),
        .verdict_valid(judged), .verdict_status(status), .oversize_count()
    );

    always #1 clk = !clk;

    task send(input [3:0] from, input [8*40-1:0] payload);
        reg [8*128-1:0] frame;
        integer length, at;
        begin
            frame = {HEADERS{8'h55}};  // The filter does not read the headers.
            length = HEADERS;
            for (at = 39; at >= 0; at = at - 1)
                if (payload[8*at +: 8] != 0) begin
                    frame[8*length +: 8] = payload[8*at +: 8];
                    length = length + 1;
                end
            if (length < SHORTEST) length = SHORTEST;
            for (at = 0; at < length; at = at + 8) begin
                {data, port, last, valid} <= {frame[8*at +: 64], from, at + 8 >= length, 1'b1};
                keep <= at + 8 >= length ? 8'hff >> (at + 8 - length) : 8'hff;
                @(posedge clk);
                while (!ready) @(posedge clk);
                valid <= 0;
            end
        end
    endtask

    integer position = 0, lane, dropped = 0;
    always @(posedge clk) begin
        if (judged && status != 1) dropped = dropped + 1;
        if (out_valid) begin
            if (position == 0) $write("port %0d: ", out_port);
            for (lane = 0; lane < 8; lane = lane + 1)
                if (out_keep[lane] && position + lane >= HEADERS && out_data[8*lane +: 8] != 0)
                    $write("%c", out_data[8*lane +: 8]);
            position = out_last ? 0 : position + 8;
            if (out_last) $write("\n");
        end
    end

    initial begin
        @(posedge clk) rst <= 0;
        send(1, "{\"price\": 101.25, \"sizes\": [5, 10]}");
        send(2, "{\"price\": 101.}");
        send(3, "[true]");
        send(4, "GET / HTTP/1.1");
        repeat (300) @(posedge clk);
        $display("%0d dropped", dropped);
        $finish(0);
    end
endmodule
