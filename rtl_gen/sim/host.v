// Feeds the beats in requests.txt to the module `dut` and logs what comes back in events.txt.
// The whole run stays inside the simulator, which is many times faster than a cocotb bench.
module host;
    parameter INPUT_WIDTH = 8;
    parameter OUTPUT_WIDTH = 8;
    parameter FLAG_BITS = 0;
    parameter KEEP_WIDTH = 1;
    parameter USER_WIDTH = 2;
    parameter PATIENCE = 1000;

    reg clk = 0, rst = 1;
    reg [INPUT_WIDTH-1:0] s_data = 0, next_data;
    reg [KEEP_WIDTH-1:0] s_keep = 0, next_keep;
    reg [USER_WIDTH-1:0] s_user = 0, next_user;
    reg s_last = 0, next_last;
    reg loaded = 0, first = 1, exhausted = 0, overlap;
    reg [63:0] clock = 0;
    integer requests, events, fields, owed = 0, quiet = 0;

    wire [OUTPUT_WIDTH+FLAG_BITS-1:0] m_data;
    wire [KEEP_WIDTH-1:0] m_keep;
    wire [2:0] status;
    wire s_ready, m_valid, m_last, judged;
    wire dropped = judged && status != 1;
    wire s_valid = loaded && (overlap || !first || owed == 0);
    wire taken = s_valid && s_ready;

    dut dut (
        .clk(clk), .rst(rst),
`ifdef FLAGS
        .m_axis_tuser(m_data[OUTPUT_WIDTH +: FLAG_BITS]),
`endif
`ifdef WIDE
        .s_axis_tkeep(s_keep),
`ifdef FILTER
        .m_axis_tkeep(m_keep),
`endif
`endif
`ifdef FILTER
        .verdict_valid(judged), .verdict_status(status),
`endif
        .s_axis_tdata(s_data), .s_axis_tuser(s_user), .s_axis_tlast(s_last),
        .s_axis_tvalid(s_valid), .s_axis_tready(s_ready),
        .m_axis_tdata(m_data[OUTPUT_WIDTH-1:0]), .m_axis_tlast(m_last),
        .m_axis_tvalid(m_valid), .m_axis_tready(1'b1)
    );
`ifndef FILTER
    assign {judged, status, m_keep} = 1;
`elsif WIDE
`else
    assign m_keep = 1;
`endif

    initial begin
        overlap = $test$plusargs("overlap") != 0;
        requests = $fopen("requests.txt", "r");
        events = $fopen("events.txt", "w");
        forever #1 clk = !clk;
    end

    always @(posedge clk) begin
        rst <= 0;
        clock <= clock + 1;
        if (!rst && !exhausted && (!loaded || taken)) begin
            fields = $fscanf(requests, "%h %h %h %h\n", next_data, next_keep, next_user, next_last);
            {s_data, s_keep, s_user, s_last} <= {next_data, next_keep, next_user, next_last};
            loaded <= fields == 4;
            exhausted <= fields != 4;
        end
        if (taken) first <= s_last;
        if (taken && first) $fwrite(events, "%0h\n", clock);
        if (judged) $fwrite(events, "%0h %0h\n", clock, status);
        if (m_valid) $fwrite(events, "%0h %0h %0h %0h\n", clock, m_data, m_last, m_keep);
        owed <= owed + (taken && first ? 1 : 0) - (m_valid && m_last || dropped ? 1 : 0);
        quiet <= taken || m_valid || judged ? 0 : quiet + 1;
        if (quiet > PATIENCE) $fwrite(events, "hang\n");
        if (quiet > PATIENCE || (exhausted && owed == 0)) begin
            $fclose(events);
            $finish;
        end
    end
endmodule
