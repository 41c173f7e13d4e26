/* verilator lint_save */
/* verilator lint_off DECLFILENAME */
/* verilator lint_off PROCASSINIT */
/* verilator lint_off UNUSEDSIGNAL */
/* verilator lint_off WIDTHEXPAND */
/* verilator lint_off WIDTHTRUNC */

module v1_core(s_axis_tuser, s_axis_tlast, s_axis_tvalid, m_axis_tready, clk, rst, s_axis_tready, m_axis_tdata, m_axis_tlast, m_axis_tvalid, s_axis_tdata);
  input [1:0] s_axis_tuser;
  wire [1:0] s_axis_tuser;
  input s_axis_tlast;
  wire s_axis_tlast;
  input s_axis_tvalid;
  wire s_axis_tvalid;
  input m_axis_tready;
  wire m_axis_tready;
  input clk;
  wire clk;
  input rst;
  wire rst;
  output s_axis_tready;
  wire s_axis_tready;
  output [7:0] m_axis_tdata;
  wire [7:0] m_axis_tdata;
  output m_axis_tlast;
  wire m_axis_tlast;
  output m_axis_tvalid;
  wire m_axis_tvalid;
  input [7:0] s_axis_tdata;
  wire [7:0] s_axis_tdata;
  wire [10:0] i__payload;
  wire [8:0] \i__payload$17 ;
  wire [7:0] \i__payload$17.data ;
  wire \i__payload$17.last ;
  wire [10:0] \i__payload$23 ;
  wire [7:0] \i__payload$23.data ;
  wire [1:0] \i__payload$23.kind ;
  wire \i__payload$23.last ;
  wire [7:0] \i__payload.data ;
  wire [1:0] \i__payload.kind ;
  wire \i__payload.last ;
  wire i__ready;
  wire \i__ready$20 ;
  wire \i__ready$25 ;
  wire i__valid;
  wire \i__valid$21 ;
  wire \i__valid$24 ;
  wire [10:0] o__payload;
  wire [8:0] \o__payload$18 ;
  wire [7:0] \o__payload$18.data ;
  wire \o__payload$18.last ;
  wire [8:0] \o__payload$26 ;
  wire [7:0] \o__payload$26.data ;
  wire \o__payload$26.last ;
  wire [7:0] \o__payload.data ;
  wire [1:0] \o__payload.kind ;
  wire \o__payload.last ;
  wire o__ready;
  wire \o__ready$19 ;
  wire \o__ready$28 ;
  wire o__valid;
  wire \o__valid$22 ;
  wire \o__valid$27 ;
  v1_core_parser parser (
    .beat(i__payload),
    .clk(clk),
    .i__ready(o__ready),
    .i__valid(i__valid),
    .o__payload(\i__payload$17 ),
    .o__ready(\o__ready$19 ),
    .o__valid(\i__valid$21 ),
    .rst(rst)
  );
  v1_core_requests requests (
    .clk(clk),
    .i__payload(\i__payload$23 ),
    .i__ready(s_axis_tready),
    .i__valid(s_axis_tvalid),
    .main(i__payload),
    .o__ready(o__ready),
    .o__valid(i__valid),
    .rst(rst)
  );
  v1_core_responses responses (
    .clk(clk),
    .i__payload(\i__payload$17 ),
    .i__ready(\o__ready$19 ),
    .i__valid(\i__valid$21 ),
    .main(\o__payload$26 ),
    .o__ready(m_axis_tready),
    .o__valid(m_axis_tvalid),
    .rst(rst)
  );
  assign o__payload = i__payload;
  assign i__ready = o__ready;
  assign o__valid = i__valid;
  assign \o__payload$18  = \i__payload$17 ;
  assign \i__ready$20  = \o__ready$19 ;
  assign \o__valid$22  = \i__valid$21 ;
  assign \i__valid$24  = s_axis_tvalid;
  assign \i__ready$25  = s_axis_tready;
  assign \o__valid$27  = m_axis_tvalid;
  assign \o__ready$28  = m_axis_tready;
  assign m_axis_tdata = \o__payload$26 [7:0];
  assign m_axis_tlast = \o__payload$26 [8];
  assign \i__payload.data  = i__payload[7:0];
  assign \i__payload.kind  = i__payload[9:8];
  assign \i__payload.last  = i__payload[10];
  assign \o__payload.data  = i__payload[7:0];
  assign \o__payload.kind  = i__payload[9:8];
  assign \o__payload.last  = i__payload[10];
  assign \i__payload$17.data  = \i__payload$17 [7:0];
  assign \i__payload$17.last  = \i__payload$17 [8];
  assign \o__payload$18.data  = \i__payload$17 [7:0];
  assign \o__payload$18.last  = \i__payload$17 [8];
  assign \i__payload$23.data  = \i__payload$23 [7:0];
  assign \i__payload$23.kind  = \i__payload$23 [9:8];
  assign \i__payload$23.last  = \i__payload$23 [10];
  assign \o__payload$26.data  = \o__payload$26 [7:0];
  assign \o__payload$26.last  = \o__payload$26 [8];
  assign \i__payload$23 [10] = s_axis_tlast;
  assign \i__payload$23 [9:8] = s_axis_tuser;
  assign \i__payload$23 [7:0] = s_axis_tdata;
endmodule

module v1_core_parser(rst, i__ready, o__payload, o__valid, beat, i__valid, o__ready, clk);
  input rst;
  wire rst;
  output i__ready;
  wire i__ready;
  output [8:0] o__payload;
  wire [8:0] o__payload;
  output o__valid;
  wire o__valid;
  input [10:0] beat;
  wire [10:0] beat;
  input i__valid;
  wire i__valid;
  input o__ready;
  wire o__ready;
  input clk;
  wire clk;
  wire _00_;
  wire _01_;
  wire _02_;
  wire [2:0] _03_;
  wire _04_;
  wire _05_;
  wire _06_;
  wire [7:0] \beat.data ;
  wire [1:0] \beat.kind ;
  wire \beat.last ;
  (* init = 3'h0 *)
  wire [2:0] entry;
  wire [10:0] i__payload;
  wire [7:0] \i__payload.data ;
  wire [1:0] \i__payload.kind ;
  wire \i__payload.last ;
  reg last = 1'h0;
  wire \last$7 ;
  reg \last$8  = 1'h0;
  reg \last$9  = 1'h0;
  wire [2:0] \o__payload$28 ;
  wire [7:0] \o__payload.data ;
  wire \o__payload.last ;
  wire \o__ready$24 ;
  wire \o__valid$26 ;
  reg push = 1'h0;
  (* init = 1'h0 *)
  wire \push$21 ;
  wire reserve;
  wire room;
  wire stage2_carried;
  wire stage2_occupied;
  reg [2:0] status = 3'h0;
  wire [2:0] \status$3 ;
  reg [2:0] \status$4  = 3'h0;
  reg [2:0] \status$5  = 3'h0;
  wire take;
  reg [2:0] verdict = 3'h0;
  assign take = i__valid & i__ready;
  assign reserve = take & beat[10];
  always @(posedge clk)
    status <= \status$3 ;
  always @(posedge clk)
    \status$4  <= status;
  always @(posedge clk)
    \status$5  <= \status$4 ;
  always @(posedge clk)
    last <= \last$7 ;
  always @(posedge clk)
    \last$8  <= last;
  always @(posedge clk)
    \last$9  <= \last$8 ;
  always @(posedge clk)
    push <= _04_;
  always @(posedge clk)
    verdict <= _03_;
  assign _00_ = stage2_occupied & \last$9 ;
  assign _01_ = ! \status$5 ;
  assign _02_ = _01_ & stage2_carried;
  assign _03_ = _02_ ? 3'h1 : \status$5 ;
  assign _05_ = _06_ ? 1'h0 : _00_;
  v1_core_parser_column column (
    .beat(beat),
    .clk(clk),
    .last(\last$7 ),
    .rst(rst),
    .stage2_carried(stage2_carried),
    .stage2_occupied(stage2_occupied),
    .status(\status$3 ),
    .take(take)
  );
  v1_core_parser_results results (
    .clk(clk),
    .entry(verdict),
    .o__payload(\o__payload$28 ),
    .o__ready(o__ready),
    .o__valid(o__valid),
    .push(push),
    .reserve(reserve),
    .room(i__ready),
    .rst(rst)
  );
  assign room = i__ready;
  assign i__payload = beat;
  assign \push$21  = push;
  assign entry = verdict;
  assign \o__ready$24  = o__ready;
  assign \o__valid$26  = o__valid;
  assign \beat.data  = beat[7:0];
  assign \beat.kind  = beat[9:8];
  assign \beat.last  = beat[10];
  assign \i__payload.data  = beat[7:0];
  assign \i__payload.kind  = beat[9:8];
  assign \i__payload.last  = beat[10];
  assign \o__payload.data  = o__payload[7:0];
  assign \o__payload.last  = o__payload[8];
  assign o__payload[8] = 1'h1;
  assign o__payload[7:0] = { 5'h00, \o__payload$28  };
  assign _06_ = rst;
  assign _04_ = _05_;
endmodule

module v1_core_parser_column(rst, take, stage2_occupied, stage2_carried, last, status, beat, clk);
  input rst;
  wire rst;
  input take;
  wire take;
  output stage2_occupied;
  reg stage2_occupied = 1'h0;
  output stage2_carried;
  reg stage2_carried = 1'h0;
  output last;
  wire last;
  output [2:0] status;
  wire [2:0] status;
  input [10:0] beat;
  wire [10:0] beat;
  input clk;
  wire clk;
  wire _00_;
  wire _01_;
  wire _02_;
  wire [2:0] _03_;
  wire _04_;
  wire [2:0] _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire [2:0] _09_;
  wire _10_;
  wire _11_;
  wire [3:0] _12_;
  wire _13_;
  wire [1:0] _14_;
  wire _15_;
  wire [3:0] _16_;
  wire _17_;
  wire _18_;
  wire _19_;
  wire _20_;
  wire [5:0] _21_;
  wire _22_;
  wire _23_;
  wire _24_;
  wire _25_;
  wire _26_;
  wire _27_;
  wire _28_;
  wire [5:0] _29_;
  wire _30_;
  wire _31_;
  wire _32_;
  wire _33_;
  wire _34_;
  wire _35_;
  wire _36_;
  wire [7:0] \beat.data ;
  wire [1:0] \beat.kind ;
  wire \beat.last ;
  wire [4:0] classes;
  wire closed;
  wire first;
  reg [6:0] stage0_carried = 7'h00;
  wire [4:0] stage0_gates;
  reg stage0_occupied = 1'h0;
  reg [8:0] stage1_carried = 9'h000;
  wire [6:0] stage1_gates;
  reg [5:0] stage1_held = 6'h00;
  reg stage1_occupied = 1'h0;
  assign _00_ = ~ first;
  assign _11_ = stage0_carried[2] & stage0_carried[3];
  assign _23_ = stage0_carried[4] & stage0_carried[3];
  assign _25_ = stage0_carried[5] & stage0_carried[3];
  assign _27_ = stage0_carried[6] & stage0_carried[3];
  assign _01_ = stage0_carried[0] & stage0_carried[3];
  assign _03_ = { stage1_held[1:0], stage1_carried[0] } & { stage1_carried[4], stage1_carried[4:3] };
  assign _04_ = | _03_;
  assign _05_ = { stage1_carried[1], stage1_held[1:0] } & { stage1_carried[3], stage1_carried[6:5] };
  assign _06_ = | _05_;
  assign _07_ = stage1_held[2] & stage1_carried[7];
  assign _09_ = { stage1_held[2], stage1_held[3], stage1_carried[2] } & { stage1_carried[8:7], stage1_carried[3] };
  assign _10_ = | _09_;
  assign _12_ = { stage1_held[2], stage1_held[5:4], stage1_carried[2] } & { stage1_carried[8], stage1_carried[4], stage1_carried[4:3] };
  assign _13_ = | _12_;
  assign _14_ = stage1_held[5:4] & { stage1_carried[5], stage1_carried[6] };
  assign _15_ = | _14_;
  assign _16_ = { stage1_held[2], stage1_held[5:4], stage1_carried[2] } & { stage1_carried[8], stage1_carried[4], stage1_carried[4:3] };
  assign _17_ = | _16_;
  always @(posedge clk)
    stage0_occupied <= _18_;
  always @(posedge clk)
    stage1_occupied <= _19_;
  always @(posedge clk)
    stage2_occupied <= _20_;
  always @(posedge clk)
    stage0_carried <= { classes[4:2], _00_, classes[1], first, classes[0] };
  always @(posedge clk)
    stage1_carried <= { _02_, _28_, _24_, _26_, _22_, stage0_carried[1:0], stage0_carried[4], stage0_carried[2] };
  always @(posedge clk)
    stage1_held <= _21_;
  always @(posedge clk)
    stage2_carried <= _17_;
  assign _29_ = _30_ ? { _15_, _10_, _13_, _04_, _08_, _06_ } : stage1_held;
  assign _31_ = _32_ ? 1'h0 : stage1_occupied;
  assign _33_ = _34_ ? 1'h0 : stage0_occupied;
  assign _35_ = _36_ ? 1'h0 : closed;
  v1_core_parser_column_intake intake (
    .beat(beat),
    .classes(classes),
    .clk(clk),
    .closed_out(closed),
    .first_out(first),
    .\last_out$47 (last),
    .rst(rst),
    .status(status),
    .take(take)
  );
  assign stage0_gates = { _02_, _28_, _26_, _24_, _22_ };
  assign stage1_gates = { _17_, _15_, _13_, _10_, _08_, _06_, _04_ };
  assign \beat.data  = beat[7:0];
  assign \beat.kind  = beat[9:8];
  assign \beat.last  = beat[10];
  assign _30_ = stage1_occupied;
  assign _21_ = _29_;
  assign _32_ = rst;
  assign _20_ = _31_;
  assign _34_ = rst;
  assign _19_ = _33_;
  assign _36_ = rst;
  assign _18_ = _35_;
  assign _22_ = _11_;
  assign _24_ = _23_;
  assign _26_ = _25_;
  assign _28_ = _27_;
  assign _02_ = _01_;
  assign _08_ = _07_;
endmodule

module v1_core_parser_column_intake(rst, take, closed_out, classes, first_out, \last_out$47 , status, beat, clk);
  input rst;
  wire rst;
  input take;
  wire take;
  output closed_out;
  reg closed_out = 1'h0;
  output [4:0] classes;
  wire [4:0] classes;
  output first_out;
  reg first_out = 1'h0;
  output \last_out$47 ;
  reg \last_out$47  = 1'h0;
  output [2:0] status;
  wire [2:0] status;
  input [10:0] beat;
  wire [10:0] beat;
  input clk;
  wire clk;
  wire _000_;
  wire [15:0] _001_;
  wire _002_;
  wire [15:0] _003_;
  wire _004_;
  wire [15:0] _005_;
  wire _006_;
  wire [15:0] _007_;
  wire _008_;
  wire [15:0] _009_;
  wire _010_;
  wire _011_;
  wire [15:0] _012_;
  wire _013_;
  wire _014_;
  wire _015_;
  wire _016_;
  wire _017_;
  wire _018_;
  wire _019_;
  wire _020_;
  wire _021_;
  wire _022_;
  wire _023_;
  wire _024_;
  wire _025_;
  wire _026_;
  wire [5:0] _027_;
  wire [5:0] _028_;
  wire [5:0] _029_;
  wire _030_;
  wire _031_;
  wire _032_;
  wire _033_;
  wire _034_;
  wire _035_;
  wire _036_;
  wire _037_;
  wire _038_;
  wire _039_;
  wire _040_;
  wire _041_;
  wire _042_;
  wire _043_;
  wire _044_;
  wire _045_;
  wire _046_;
  wire _047_;
  wire _048_;
  wire _049_;
  wire _050_;
  wire _051_;
  wire [5:0] _052_;
  wire _053_;
  wire _054_;
  wire _055_;
  wire _056_;
  wire _057_;
  wire _058_;
  wire _059_;
  wire _060_;
  wire _061_;
  wire _062_;
  wire _063_;
  wire _064_;
  wire _065_;
  wire _066_;
  wire _067_;
  wire _068_;
  wire _069_;
  wire _070_;
  wire _071_;
  wire _072_;
  wire _073_;
  wire _074_;
  wire _075_;
  wire [2:0] _076_;
  wire _077_;
  wire [2:0] _078_;
  wire _079_;
  wire [2:0] _080_;
  wire _081_;
  wire [2:0] _082_;
  wire _083_;
  wire _084_;
  wire _085_;
  wire _086_;
  wire _087_;
  wire _088_;
  wire _089_;
  wire _090_;
  wire _091_;
  wire _092_;
  wire _093_;
  wire _094_;
  wire _095_;
  wire _096_;
  wire _097_;
  wire _098_;
  wire _099_;
  wire _100_;
  wire _101_;
  wire _102_;
  wire _103_;
  wire _104_;
  wire _105_;
  wire _106_;
  wire _107_;
  wire _108_;
  wire _109_;
  wire [5:0] _110_;
  wire \$signal ;
  wire [15:0] \$signal$17 ;
  wire [7:0] \beat.data ;
  wire [1:0] \beat.kind ;
  wire \beat.last ;
  reg closed = 1'h0;
  (* init = 1'h0 *)
  wire \closed$51 ;
  reg closes = 1'h0;
  reg \closes$7  = 1'h0;
  reg continued = 1'h0;
  (* init = 1'h0 *)
  wire first;
  reg [5:0] found = 6'h00;
  reg [5:0] found_out = 6'h00;
  reg [5:0] hits = 6'h00;
  reg is_empty = 1'h0;
  reg \is_empty$11  = 1'h0;
  reg is_token = 1'h0;
  reg \is_token$13  = 1'h0;
  reg last = 1'h0;
  (* init = 1'h0 *)
  wire \last$54 ;
  reg \last$9  = 1'h0;
  reg last_out = 1'h0;
  reg malformed = 1'h0;
  reg packet_open = 1'h0;
  reg past_limit = 1'h0;
  reg position_open = 1'h0;
  reg refused = 1'h0;
  reg sentence_open = 1'h0;
  reg side0 = 1'h0;
  reg side1 = 1'h0;
  reg side2 = 1'h0;
  reg side3 = 1'h0;
  reg side4 = 1'h0;
  reg side5 = 1'h0;
  reg side6 = 1'h0;
  reg taken = 1'h0;
  reg \taken$4  = 1'h0;
  (* init = 1'h0 *)
  wire \taken$49 ;
  reg taken_out = 1'h0;
  reg \taken_out$38  = 1'h0;
  reg [7:0] token = 8'h00;
  reg [7:0] \token$40  = 8'h00;
  reg [7:0] \token$41  = 8'h00;
  reg [7:0] \token$42  = 8'h00;
  (* init = 8'h00 *)
  wire [7:0] \token$50 ;
  reg too_long = 1'h0;
  reg unknown = 1'h0;
  reg was_empty = 1'h0;
  reg \was_empty$36  = 1'h0;
  assign _027_ = position_open ? found : 6'h00;
  assign _028_ = \is_token$13  ? hits : 6'h00;
  assign _029_ = _027_ | _028_;
  assign _030_ = malformed & packet_open;
  assign _031_ = \is_empty$11  & \last$9 ;
  assign _032_ = ~ packet_open;
  assign _034_ = _031_ & _032_;
  assign _035_ = \is_token$13  | _034_;
  assign _036_ = ~ _035_;
  assign _037_ = _030_ | _036_;
  assign _038_ = ~ \closes$7 ;
  assign _039_ = ~ \last$9 ;
  assign _040_ = ~ \last$9 ;
  assign _041_ = too_long & continued;
  assign _042_ = _041_ | past_limit;
  assign _043_ = unknown & continued;
  assign _045_ = ~ found[5];
  assign _046_ = _043_ | _045_;
  assign _047_ = ~ continued;
  assign \$signal$17  = 1'h1 << beat[3:0];
  assign \$signal  = ! beat[7:4];
  always @(posedge clk)
    taken <= _048_;
  always @(posedge clk)
    \taken$4  <= _049_;
  always @(posedge clk)
    closes <= _050_;
  always @(posedge clk)
    \closes$7  <= _051_;
  always @(posedge clk)
    last <= beat[10];
  always @(posedge clk)
    \last$9  <= last;
  always @(posedge clk)
    is_empty <= _033_;
  always @(posedge clk)
    \is_empty$11  <= is_empty;
  always @(posedge clk)
    is_token <= _064_;
  always @(posedge clk)
    \is_token$13  <= is_token;
  always @(posedge clk)
    side0 <= _066_;
  always @(posedge clk)
    side1 <= _002_;
  always @(posedge clk)
    side2 <= _004_;
  always @(posedge clk)
    side3 <= _006_;
  always @(posedge clk)
    side4 <= _008_;
  always @(posedge clk)
    side5 <= _010_;
  always @(posedge clk)
    side6 <= _013_;
  always @(posedge clk)
    hits <= { _026_, _024_, _021_, _019_, _017_, _015_ };
  always @(posedge clk)
    found <= _052_;
  always @(posedge clk)
    malformed <= _053_;
  always @(posedge clk)
    position_open <= _054_;
  always @(posedge clk)
    packet_open <= _056_;
  always @(posedge clk)
    sentence_open <= _057_;
  always @(posedge clk)
    past_limit <= 1'h0;
  always @(posedge clk)
    continued <= sentence_open;
  always @(posedge clk)
    closed <= _058_;
  always @(posedge clk)
    too_long <= _059_;
  always @(posedge clk)
    unknown <= _060_;
  always @(posedge clk)
    refused <= malformed;
  always @(posedge clk)
    was_empty <= \is_empty$11 ;
  always @(posedge clk)
    \was_empty$36  <= was_empty;
  always @(posedge clk)
    taken_out <= _061_;
  always @(posedge clk)
    \taken_out$38  <= _062_;
  always @(posedge clk)
    token <= beat[7:0];
  always @(posedge clk)
    \token$40  <= token;
  always @(posedge clk)
    \token$41  <= \token$40 ;
  always @(posedge clk)
    \token$42  <= \token$41 ;
  always @(posedge clk)
    closed_out <= _063_;
  always @(posedge clk)
    found_out <= found;
  always @(posedge clk)
    first_out <= _047_;
  always @(posedge clk)
    last_out <= \last$9 ;
  always @(posedge clk)
    \last_out$47  <= last_out;
  assign _000_ = beat[9:8] != 1'h1;
  assign _011_ = _000_ | beat[10];
  assign _022_ = take & _011_;
  assign _033_ = beat[9:8] == 2'h2;
  assign _044_ = ! beat[9:8];
  assign _055_ = beat[9:8] == 1'h1;
  assign _064_ = | { _055_, _044_ };
  assign _006_ = | _005_;
  assign _013_ = | _012_;
  assign _014_ = side0 & side1;
  assign _016_ = side0 & side2;
  assign _018_ = side0 & side3;
  assign _020_ = side0 & side4;
  assign _023_ = side0 & side5;
  assign _025_ = side0 & side6;
  assign _068_ = _069_ ? 1'h0 : closes;
  assign _070_ = _071_ ? 1'h0 : _022_;
  assign _072_ = _073_ ? 1'h0 : taken;
  assign _074_ = _075_ ? 1'h0 : take;
  assign _076_ = _077_ ? 3'h3 : 3'h0;
  assign _078_ = _079_ ? 3'h2 : _076_;
  assign _080_ = _081_ ? 3'h0 : _078_;
  assign _082_ = _083_ ? 3'h7 : _080_;
  assign _084_ = _085_ ? 1'h0 : closed;
  assign _086_ = _087_ ? 1'h0 : taken_out;
  assign _088_ = _089_ ? 1'h0 : \taken$4 ;
  assign _090_ = _091_ ? _046_ : unknown;
  assign _092_ = _093_ ? _042_ : too_long;
  assign _094_ = _095_ ? 1'h0 : \closes$7 ;
  assign _096_ = _097_ ? _040_ : sentence_open;
  assign _098_ = _099_ ? 1'h0 : _096_;
  assign _100_ = _101_ ? _039_ : packet_open;
  assign _102_ = _103_ ? 1'h0 : _100_;
  assign _104_ = _105_ ? _038_ : position_open;
  assign _106_ = _107_ ? 1'h0 : _104_;
  assign _108_ = _109_ ? _037_ : malformed;
  assign _110_ = _067_ ? _029_ : found;
  assign \taken$49  = \taken_out$38 ;
  assign \token$50  = \token$42 ;
  assign \closed$51  = closed_out;
  assign first = first_out;
  assign \last$54  = \last_out$47 ;
  assign classes = found_out[4:0];
  assign \beat.data  = beat[7:0];
  assign \beat.kind  = beat[9:8];
  assign \beat.last  = beat[10];
  assign _077_ = unknown;
  assign _079_ = too_long;
  assign _081_ = \was_empty$36 ;
  assign _083_ = refused;
  assign status = _082_;
  assign _085_ = rst;
  assign _063_ = _084_;
  assign _087_ = rst;
  assign _062_ = _086_;
  assign _089_ = rst;
  assign _061_ = _088_;
  assign _091_ = closed;
  assign _060_ = _090_;
  assign _093_ = closed;
  assign _059_ = _092_;
  assign _095_ = rst;
  assign _058_ = _094_;
  assign _097_ = \closes$7 ;
  assign _099_ = rst;
  assign _057_ = _098_;
  assign _101_ = \taken$4 ;
  assign _103_ = rst;
  assign _056_ = _102_;
  assign _105_ = \taken$4 ;
  assign _107_ = rst;
  assign _054_ = _106_;
  assign _109_ = \taken$4 ;
  assign _053_ = _108_;
  assign _067_ = \taken$4 ;
  assign _052_ = _110_;
  assign _069_ = rst;
  assign _051_ = _068_;
  assign _071_ = rst;
  assign _050_ = _070_;
  assign _073_ = rst;
  assign _049_ = _072_;
  assign _075_ = rst;
  assign _048_ = _074_;
  assign _065_ = \$signal ;
  assign _066_ = \$signal ;
  assign _001_[15:1] = 15'h0000;
  assign _001_[0] = \$signal$17 [0];
  assign _002_ = \$signal$17 [0];
  assign { _003_[15:4], _003_[2:0] } = 15'h0000;
  assign _003_[3] = \$signal$17 [3];
  assign _004_ = \$signal$17 [3];
  assign { _005_[15:5], _005_[3], _005_[1:0] } = 14'h0000;
  assign { _005_[4], _005_[2] } = { \$signal$17 [4], \$signal$17 [2] };
  assign { _007_[15:5], _007_[3:0] } = 15'h0000;
  assign _007_[4] = \$signal$17 [4];
  assign _008_ = \$signal$17 [4];
  assign { _009_[15:2], _009_[0] } = 15'h0000;
  assign _009_[1] = \$signal$17 [1];
  assign _010_ = \$signal$17 [1];
  assign _012_[15:5] = 11'h000;
  assign _012_[4:0] = \$signal$17 [4:0];
  assign _015_ = _014_;
  assign _017_ = _016_;
  assign _019_ = _018_;
  assign _021_ = _020_;
  assign _024_ = _023_;
  assign _026_ = _025_;
endmodule

module v1_core_parser_results(rst, reserve, room, push, entry, o__valid, o__payload, o__ready, clk);
  input rst;
  wire rst;
  input reserve;
  wire reserve;
  output room;
  wire room;
  input push;
  wire push;
  input [2:0] entry;
  wire [2:0] entry;
  output o__valid;
  reg o__valid = 1'h0;
  output [2:0] o__payload;
  reg [2:0] o__payload = 3'h0;
  input o__ready;
  wire o__ready;
  input clk;
  wire clk;
  wire _000_;
  wire _001_;
  wire [1:0] _002_;
  wire [5:0] _003_;
  wire [4:0] _004_;
  wire _005_;
  wire _006_;
  wire _007_;
  wire [4:0] _008_;
  wire _009_;
  wire _010_;
  wire _011_;
  wire [2:0] _012_;
  wire _013_;
  wire _014_;
  wire _015_;
  wire _016_;
  wire [4:0] _017_;
  wire [4:0] _018_;
  wire _019_;
  wire [3:0] _020_;
  wire _021_;
  wire _022_;
  wire [3:0] _023_;
  wire _024_;
  wire _025_;
  wire [2:0] _026_;
  wire _027_;
  wire [1:0] _028_;
  wire [5:0] _029_;
  wire _030_;
  wire _031_;
  wire _032_;
  wire [2:0] _033_;
  wire _034_;
  wire [2:0] _035_;
  wire _036_;
  wire _037_;
  wire _038_;
  wire _039_;
  wire _040_;
  wire _041_;
  wire _042_;
  wire _043_;
  wire _044_;
  wire [3:0] _045_;
  wire _046_;
  wire [3:0] _047_;
  wire _048_;
  wire [3:0] _049_;
  wire _050_;
  wire _051_;
  wire _052_;
  wire [3:0] _053_;
  wire _054_;
  wire [3:0] _055_;
  wire _056_;
  wire [3:0] _057_;
  wire _058_;
  wire _059_;
  wire _060_;
  wire [4:0] _061_;
  wire _062_;
  wire [4:0] _063_;
  wire _064_;
  wire [4:0] _065_;
  wire _066_;
  wire [4:0] _067_;
  wire _068_;
  wire _069_;
  wire _070_;
  wire _071_;
  wire _072_;
  wire _073_;
  wire _074_;
  reg \$signal  = 1'h1;
  reg [3:0] \$signature__addr  = 4'h0;
  wire [2:0] \$signature__data ;
  wire [2:0] \$signature__data.0 ;
  wire \$signature__en ;
  reg signed [4:0] backlog = 5'h00;
  reg signed [4:0] credit = 5'h0d;
  reg fetched = 1'h0;
  reg freed = 1'h0;
  reg read_bank = 1'h1;
  reg [3:0] reader__addr = 4'h0;
  wire [2:0] reader__data;
  wire [2:0] \reader__data.0 ;
  wire reader__en;
  reg reserved = 1'h0;
  reg written = 1'h0;
  reg [2:0] entries [15:0];
  initial begin
    entries[0] = 3'h0;
    entries[1] = 3'h0;
    entries[2] = 3'h0;
    entries[3] = 3'h0;
    entries[4] = 3'h0;
    entries[5] = 3'h0;
    entries[6] = 3'h0;
    entries[7] = 3'h0;
    entries[8] = 3'h0;
    entries[9] = 3'h0;
    entries[10] = 3'h0;
    entries[11] = 3'h0;
    entries[12] = 3'h0;
    entries[13] = 3'h0;
    entries[14] = 3'h0;
    entries[15] = 3'h0;
  end
  always @(posedge clk) begin
    if (\$signature__en )
      entries[\$signature__addr ] <= entry;
  end
  reg [2:0] _132_;
  always @(posedge clk) begin
    if (reader__en) begin
      _132_ <= entries[reader__addr];
    end
  end
  assign reader__data = _132_;
  assign _000_ = ~ o__valid;
  assign _011_ = o__ready | _000_;
  assign _022_ = backlog[4] & _011_;
  assign _027_ = reserved ^ freed;
  assign _028_ = reserved ? 2'h3 : 2'h1;
  assign _029_ = $signed(credit) + $signed(_028_);
  assign _030_ = ~ o__valid;
  assign _031_ = o__ready | _030_;
  assign _032_ = backlog[4] & _031_;
  assign _001_ = written ^ _032_;
  assign _002_ = written ? 2'h3 : 2'h1;
  assign _003_ = $signed(backlog) + $signed(_002_);
  assign _004_ = \$signature__addr  + 1'h1;
  assign _005_ = ~ o__valid;
  assign _006_ = o__ready | _005_;
  assign _007_ = backlog[4] & _006_;
  assign _008_ = reader__addr + 1'h1;
  assign _009_ = ~ o__valid;
  assign _010_ = o__ready | _009_;
  assign _012_ = read_bank ? reader__data : 3'h0;
  assign room = ~ credit[4];
  assign \$signature__en  = push ? \$signal  : 1'h0;
  assign _013_ = ~ o__valid;
  assign reader__en = o__ready | _013_;
  always @(posedge clk)
    reserved <= _014_;
  always @(posedge clk)
    freed <= _015_;
  always @(posedge clk)
    written <= _016_;
  always @(posedge clk)
    credit <= _017_;
  always @(posedge clk)
    backlog <= _018_;
  always @(posedge clk)
    \$signal  <= _019_;
  always @(posedge clk)
    \$signature__addr  <= _020_;
  always @(posedge clk)
    read_bank <= _021_;
  always @(posedge clk)
    reader__addr <= _023_;
  always @(posedge clk)
    fetched <= _024_;
  always @(posedge clk)
    o__valid <= _025_;
  always @(posedge clk)
    o__payload <= _026_;
  assign _033_ = _034_ ? _012_ : o__payload;
  assign _035_ = _036_ ? 3'h0 : _033_;
  assign _037_ = _038_ ? fetched : o__valid;
  assign _039_ = _040_ ? 1'h0 : _037_;
  assign _041_ = _042_ ? backlog[4] : fetched;
  assign _043_ = _044_ ? 1'h0 : _041_;
  assign _045_ = _046_ ? _008_[3:0] : reader__addr;
  assign _047_ = _048_ ? _045_ : reader__addr;
  assign _049_ = _050_ ? 4'h0 : _047_;
  assign _051_ = _052_ ? 1'h1 : read_bank;
  assign _053_ = _054_ ? _004_[3:0] : \$signature__addr ;
  assign _055_ = _056_ ? _053_ : \$signature__addr ;
  assign _057_ = _058_ ? 4'h0 : _055_;
  assign _059_ = _060_ ? 1'h1 : \$signal ;
  assign _061_ = _062_ ? _003_[4:0] : backlog;
  assign _063_ = _064_ ? 5'h00 : _061_;
  assign _065_ = _066_ ? _029_[4:0] : credit;
  assign _067_ = _068_ ? 5'h0d : _065_;
  assign _069_ = _070_ ? 1'h0 : push;
  assign _071_ = _072_ ? 1'h0 : _022_;
  assign _073_ = _074_ ? 1'h0 : reserve;
  assign \$signature__data  = entry;
  assign \reader__data.0  = reader__data;
  assign \$signature__data.0  = entry;
  assign _034_ = _010_;
  assign _036_ = rst;
  assign _026_ = _035_;
  assign _038_ = _010_;
  assign _040_ = rst;
  assign _025_ = _039_;
  assign _042_ = _010_;
  assign _044_ = rst;
  assign _024_ = _043_;
  assign _046_ = read_bank;
  assign _048_ = _007_;
  assign _050_ = rst;
  assign _023_ = _049_;
  assign _052_ = rst;
  assign _021_ = _051_;
  assign _054_ = \$signal ;
  assign _056_ = push;
  assign _058_ = rst;
  assign _020_ = _057_;
  assign _060_ = rst;
  assign _019_ = _059_;
  assign _062_ = _001_;
  assign _064_ = rst;
  assign _018_ = _063_;
  assign _066_ = _027_;
  assign _068_ = rst;
  assign _017_ = _067_;
  assign _070_ = rst;
  assign _016_ = _069_;
  assign _072_ = rst;
  assign _015_ = _071_;
  assign _074_ = rst;
  assign _014_ = _073_;
endmodule

module v1_core_requests(clk, rst, o__ready, i__payload, main, o__valid, i__ready, i__valid);
  input clk;
  wire clk;
  input rst;
  wire rst;
  input o__ready;
  wire o__ready;
  input [10:0] i__payload;
  wire [10:0] i__payload;
  output [10:0] main;
  reg [10:0] main = 11'h000;
  output o__valid;
  reg o__valid = 1'h0;
  output i__ready;
  reg i__ready = 1'h0;
  input i__valid;
  wire i__valid;
  wire _00_;
  wire _01_;
  wire _02_;
  wire _03_;
  wire _04_;
  wire _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire _11_;
  wire _12_;
  wire _13_;
  wire [10:0] _14_;
  wire [10:0] _15_;
  wire _16_;
  wire _17_;
  wire _18_;
  wire _19_;
  wire _20_;
  wire [10:0] _21_;
  wire _22_;
  wire _23_;
  wire _24_;
  wire _25_;
  wire _26_;
  wire _27_;
  wire _28_;
  wire _29_;
  wire _30_;
  wire _31_;
  wire [10:0] _32_;
  wire _33_;
  wire [10:0] _34_;
  wire _35_;
  wire [7:0] \i__payload.data ;
  wire [1:0] \i__payload.kind ;
  wire \i__payload.last ;
  (* init = 11'h000 *)
  wire [10:0] o__payload;
  wire [7:0] \o__payload.data ;
  wire [1:0] \o__payload.kind ;
  wire \o__payload.last ;
  reg [10:0] spare = 11'h000;
  reg spare_valid = 1'h0;
  assign _00_ = ~ spare_valid;
  assign _11_ = ~ o__ready;
  assign _19_ = o__valid & _11_;
  assign _20_ = ~ _19_;
  assign _21_ = spare_valid ? spare : i__payload;
  assign _22_ = i__valid & i__ready;
  assign _23_ = spare_valid | _22_;
  assign _24_ = ~ o__ready;
  assign _25_ = o__valid & _24_;
  assign _01_ = _23_ | _25_;
  assign _02_ = i__valid & i__ready;
  assign _03_ = spare_valid | _02_;
  assign _04_ = ~ o__ready;
  assign _05_ = o__valid & _04_;
  assign _06_ = _03_ & _05_;
  assign _07_ = i__valid & i__ready;
  assign _08_ = spare_valid | _07_;
  assign _09_ = ~ o__ready;
  assign _10_ = o__valid & _09_;
  assign _12_ = _08_ & _10_;
  assign _13_ = ~ _12_;
  always @(posedge clk)
    spare <= _14_;
  always @(posedge clk)
    main <= _15_;
  always @(posedge clk)
    o__valid <= _16_;
  always @(posedge clk)
    spare_valid <= _17_;
  always @(posedge clk)
    i__ready <= _18_;
  assign _26_ = _27_ ? 1'h0 : _13_;
  assign _28_ = _29_ ? 1'h0 : _06_;
  assign _30_ = _31_ ? 1'h0 : _01_;
  assign _32_ = _19_ ? main : _21_;
  assign _34_ = spare_valid ? spare : i__payload;
  assign o__payload = main;
  assign \i__payload.data  = i__payload[7:0];
  assign \i__payload.kind  = i__payload[9:8];
  assign \i__payload.last  = i__payload[10];
  assign \o__payload.data  = main[7:0];
  assign \o__payload.kind  = main[9:8];
  assign \o__payload.last  = main[10];
  assign _27_ = rst;
  assign _18_ = _26_;
  assign _29_ = rst;
  assign _17_ = _28_;
  assign _31_ = rst;
  assign _16_ = _30_;
  assign _33_ = _20_;
  assign _15_ = _32_;
  assign _35_ = _00_;
  assign _14_ = _34_;
endmodule

module v1_core_responses(clk, rst, i__payload, i__valid, main, o__valid, i__ready, o__ready);
  input clk;
  wire clk;
  input rst;
  wire rst;
  input [8:0] i__payload;
  wire [8:0] i__payload;
  input i__valid;
  wire i__valid;
  output [8:0] main;
  reg [8:0] main = 9'h000;
  output o__valid;
  reg o__valid = 1'h0;
  output i__ready;
  reg i__ready = 1'h0;
  input o__ready;
  wire o__ready;
  wire _00_;
  wire _01_;
  wire _02_;
  wire _03_;
  wire _04_;
  wire _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire _11_;
  wire _12_;
  wire _13_;
  wire [8:0] _14_;
  wire [8:0] _15_;
  wire _16_;
  wire _17_;
  wire _18_;
  wire _19_;
  wire _20_;
  wire [8:0] _21_;
  wire _22_;
  wire _23_;
  wire _24_;
  wire _25_;
  wire _26_;
  wire _27_;
  wire _28_;
  wire _29_;
  wire _30_;
  wire _31_;
  wire _32_;
  wire [8:0] _33_;
  wire _34_;
  wire [8:0] _35_;
  wire [7:0] \i__payload.data ;
  wire \i__payload.last ;
  (* init = 9'h000 *)
  wire [8:0] o__payload;
  wire [7:0] \o__payload.data ;
  wire \o__payload.last ;
  reg [8:0] spare = 9'h000;
  reg spare_valid = 1'h0;
  assign _00_ = ~ spare_valid;
  assign _11_ = ~ o__ready;
  assign _19_ = o__valid & _11_;
  assign _20_ = ~ _19_;
  assign _21_ = spare_valid ? spare : i__payload;
  assign _22_ = i__valid & i__ready;
  assign _23_ = spare_valid | _22_;
  assign _24_ = ~ o__ready;
  assign _25_ = o__valid & _24_;
  assign _01_ = _23_ | _25_;
  assign _02_ = i__valid & i__ready;
  assign _03_ = spare_valid | _02_;
  assign _04_ = ~ o__ready;
  assign _05_ = o__valid & _04_;
  assign _06_ = _03_ & _05_;
  assign _07_ = i__valid & i__ready;
  assign _08_ = spare_valid | _07_;
  assign _09_ = ~ o__ready;
  assign _10_ = o__valid & _09_;
  assign _12_ = _08_ & _10_;
  assign _13_ = ~ _12_;
  always @(posedge clk)
    spare <= _14_;
  always @(posedge clk)
    main <= _15_;
  always @(posedge clk)
    o__valid <= _16_;
  always @(posedge clk)
    spare_valid <= _17_;
  always @(posedge clk)
    i__ready <= _18_;
  assign _27_ = _28_ ? 1'h0 : _13_;
  assign _29_ = _30_ ? 1'h0 : _06_;
  assign _31_ = _32_ ? 1'h0 : _01_;
  assign _33_ = _19_ ? main : _21_;
  assign _35_ = spare_valid ? spare : i__payload;
  assign o__payload = main;
  assign \i__payload.data  = i__payload[7:0];
  assign \i__payload.last  = i__payload[8];
  assign \o__payload.data  = main[7:0];
  assign \o__payload.last  = main[8];
  assign _28_ = rst;
  assign _18_ = _27_;
  assign _30_ = rst;
  assign _17_ = _29_;
  assign _32_ = rst;
  assign _16_ = _31_;
  assign _34_ = _20_;
  assign _15_ = _33_;
  assign _26_ = _00_;
  assign _14_ = _35_;
endmodule
/* verilator lint_restore */
