/* verilator lint_save */
/* verilator lint_off DECLFILENAME */
/* verilator lint_off PROCASSINIT */
/* verilator lint_off UNUSEDSIGNAL */
/* verilator lint_off WIDTHEXPAND */
/* verilator lint_off WIDTHTRUNC */

module v2_core(s_axis_tuser, s_axis_tlast, s_axis_tvalid, m_axis_tready, clk, rst, s_axis_tready, m_axis_tdata, m_axis_tlast, m_axis_tvalid, s_axis_tdata);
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
  v2_core_parser parser (
    .beat(i__payload),
    .clk(clk),
    .i__ready(o__ready),
    .i__valid(i__valid),
    .o__payload(\i__payload$17 ),
    .o__ready(\o__ready$19 ),
    .o__valid(\i__valid$21 ),
    .rst(rst)
  );
  v2_core_requests requests (
    .clk(clk),
    .i__payload(\i__payload$23 ),
    .i__ready(s_axis_tready),
    .i__valid(s_axis_tvalid),
    .main(i__payload),
    .o__ready(o__ready),
    .o__valid(i__valid),
    .rst(rst)
  );
  v2_core_responses responses (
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

module v2_core_parser(rst, i__ready, o__payload, o__valid, beat, i__valid, o__ready, clk);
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
  wire [2:0] _00_;
  wire [2:0] _01_;
  wire _02_;
  wire _03_;
  wire _04_;
  wire accepted;
  wire [7:0] \beat.data ;
  wire [1:0] \beat.kind ;
  wire \beat.last ;
  wire done;
  reg [2:0] early = 3'h0;
  reg [2:0] entry = 3'h0;
  wire [10:0] i__payload;
  wire [7:0] \i__payload.data ;
  wire [1:0] \i__payload.kind ;
  wire \i__payload.last ;
  reg known = 1'h0;
  wire \known$25 ;
  wire last;
  wire [2:0] \o__payload$19 ;
  wire [7:0] \o__payload.data ;
  wire \o__payload.last ;
  wire \o__ready$15 ;
  wire \o__valid$17 ;
  wire overflow;
  reg push = 1'h0;
  (* init = 1'h0 *)
  wire \push$11 ;
  wire reserve;
  wire room;
  wire [2:0] status;
  wire take;
  wire [7:0] token;
  wire valid;
  (* init = 3'h0 *)
  wire [2:0] verdict;
  always @(posedge clk)
    early <= status;
  always @(posedge clk)
    known <= \known$25 ;
  always @(posedge clk)
    push <= _02_;
  always @(posedge clk)
    entry <= _01_;
  assign take = i__valid & i__ready;
  assign valid = i__valid & i__ready;
  assign reserve = valid & beat[10];
  assign _00_ = overflow ? 3'h5 : { 2'h0, accepted };
  assign _01_ = known ? early : _00_;
  assign _03_ = _04_ ? 1'h0 : done;
  v2_core_parser_cell \cell  (
    .\any_seen$39 (accepted),
    .clk(clk),
    .\ended$25 (done),
    .last(beat[10]),
    .overflowed(overflow),
    .rst(rst),
    .token(beat[7:0]),
    .valid(valid)
  );
  v2_core_parser_intake intake (
    .beat(beat),
    .clk(clk),
    .known(\known$25 ),
    .rst(rst),
    .status(status),
    .take(take)
  );
  v2_core_parser_results results (
    .clk(clk),
    .entry(entry),
    .o__payload(\o__payload$19 ),
    .o__ready(o__ready),
    .o__valid(o__valid),
    .push(push),
    .reserve(reserve),
    .room(i__ready),
    .rst(rst)
  );
  assign i__payload = beat;
  assign token = beat[7:0];
  assign last = beat[10];
  assign room = i__ready;
  assign \push$11  = push;
  assign verdict = entry;
  assign \o__ready$15  = o__ready;
  assign \o__valid$17  = o__valid;
  assign \beat.data  = beat[7:0];
  assign \beat.kind  = beat[9:8];
  assign \beat.last  = beat[10];
  assign \i__payload.data  = beat[7:0];
  assign \i__payload.kind  = beat[9:8];
  assign \i__payload.last  = beat[10];
  assign \o__payload.data  = o__payload[7:0];
  assign \o__payload.last  = o__payload[8];
  assign o__payload[8] = 1'h1;
  assign o__payload[7:0] = { 5'h00, \o__payload$19  };
  assign _04_ = rst;
  assign _02_ = _03_;
endmodule

module v2_core_parser_cell(rst, valid, \ended$25 , overflowed, \any_seen$39 , token, last, clk);
  input rst;
  wire rst;
  input valid;
  wire valid;
  output \ended$25 ;
  reg \ended$25  = 1'h0;
  output overflowed;
  reg overflowed = 1'h0;
  output \any_seen$39 ;
  reg \any_seen$39  = 1'h0;
  input [7:0] token;
  wire [7:0] token;
  input last;
  wire last;
  input clk;
  wire clk;
  wire [6:0] _000_;
  wire _001_;
  wire [15:0] _002_;
  wire _003_;
  wire _004_;
  wire _005_;
  wire _006_;
  wire _007_;
  wire _008_;
  wire _009_;
  wire _010_;
  wire _011_;
  wire _012_;
  wire _013_;
  wire _014_;
  wire _015_;
  wire _016_;
  wire _017_;
  wire _018_;
  wire _019_;
  wire _020_;
  wire _021_;
  wire [15:0] _022_;
  wire _023_;
  wire _024_;
  wire _025_;
  wire _026_;
  wire _027_;
  wire _028_;
  wire _029_;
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
  wire [15:0] _044_;
  wire _045_;
  wire _046_;
  wire _047_;
  wire _048_;
  wire _049_;
  wire _050_;
  wire _051_;
  wire _052_;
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
  wire [15:0] _066_;
  wire _067_;
  wire _068_;
  wire _069_;
  wire _070_;
  wire _071_;
  wire _072_;
  wire [6:0] _073_;
  wire _074_;
  wire _075_;
  wire _076_;
  wire _077_;
  wire _078_;
  wire _079_;
  wire _080_;
  wire _081_;
  wire _082_;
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
  wire _110_;
  wire _111_;
  wire [6:0] \$signal ;
  wire \$signal$41 ;
  wire \$signal$42 ;
  wire \$signal$43 ;
  wire [15:0] \$signal$7 ;
  (* init = 1'h0 *)
  wire accepted;
  reg any_seen = 1'h0;
  reg at_start = 1'h0;
  reg begun = 1'h0;
  reg \begun$28  = 1'h0;
  (* init = 1'h0 *)
  wire clear;
  (* init = 1'h0 *)
  wire done;
  reg ended = 1'h0;
  reg \ended$23  = 1'h0;
  reg \ended$24  = 1'h0;
  reg ending = 1'h0;
  reg in_item__1 = 1'h0;
  reg in_list__1 = 1'h0;
  reg in_list__2 = 1'h0;
  reg in_list__2_after = 1'h0;
  reg in_word__1 = 1'h0;
  reg in_word__1_after = 1'h0;
  reg is_28 = 1'h0;
  reg is_28_61to63 = 1'h0;
  reg is_29 = 1'h0;
  reg is_2c = 1'h0;
  reg is_61to63 = 1'h0;
  wire overflow;
  (* init = 1'h0 *)
  wire \overflow$52 ;
  wire pop;
  wire push;
  reg restart = 1'h1;
  (* init = 1'h0 *)
  wire seen;
  reg side0 = 1'h0;
  reg side1 = 1'h0;
  reg side2 = 1'h0;
  reg side3 = 1'h0;
  reg side4 = 1'h0;
  reg side5 = 1'h0;
  reg step = 1'h0;
  reg \step$18  = 1'h0;
  wire [1:0] symbol;
  wire [1:0] top;
  wire [1:0] \top$48 ;
  reg was_valid = 1'h0;
  assign _018_ = valid & last;
  assign _019_ = ~ \begun$28 ;
  assign _020_ = overflowed & _019_;
  assign _021_ = overflow | _020_;
  assign _023_ = | { in_list__1, in_item__1, at_start };
  assign _024_ = _023_ & is_28;
  assign _025_ = | { in_list__1, in_word__1, in_item__1, at_start };
  assign _026_ = _025_ & is_61to63;
  assign _027_ = | { in_list__2, in_word__1 };
  assign _028_ = _027_ & is_2c;
  assign _029_ = | { in_list__2, in_word__1 };
  assign _030_ = _029_ & is_29;
  assign _031_ = _030_ & top[1];
  assign _032_ = | { in_list__1, in_word__1, in_item__1, at_start };
  assign _034_ = _032_ & is_61to63;
  assign _035_ = | { in_list__2, in_word__1 };
  assign _036_ = _035_ & is_29;
  assign _037_ = _036_ & top[1];
  assign _038_ = in_word__1_after & top[0];
  assign _039_ = in_list__2_after & top[0];
  assign _040_ = | { _039_, _038_ };
  assign \$signal$7  = 1'h1 << token[3:0];
  assign _041_ = ! token[7:4];
  assign _042_ = token[7:4] == 1'h1;
  assign _043_ = token[7:4] == 2'h2;
  assign _045_ = token[7:4] == 2'h3;
  assign _046_ = token[7:4] == 3'h4;
  assign _047_ = token[7:4] == 3'h5;
  assign _048_ = token[7:4] == 3'h6;
  assign _049_ = ~ \$signal$42 ;
  assign _050_ = ~ \$signal$43 ;
  assign \$signal$41  = _049_ & _050_;
  assign _051_ = at_start & is_28_61to63;
  assign _052_ = in_item__1 & is_28_61to63;
  assign _053_ = | { _052_, _051_ };
  assign _056_ = | { in_list__2, in_word__1 };
  assign \$signal$43  = _056_ & is_29;
  always @(posedge clk)
    was_valid <= _057_;
  always @(posedge clk)
    side0 <= _011_;
  always @(posedge clk)
    side1 <= _033_;
  always @(posedge clk)
    side2 <= _055_;
  always @(posedge clk)
    side3 <= _072_;
  always @(posedge clk)
    side4 <= _001_;
  always @(posedge clk)
    side5 <= _003_;
  always @(posedge clk)
    is_28 <= _005_;
  always @(posedge clk)
    is_29 <= _008_;
  always @(posedge clk)
    is_2c <= _010_;
  always @(posedge clk)
    is_61to63 <= _013_;
  always @(posedge clk)
    is_28_61to63 <= _017_;
  always @(posedge clk)
    step <= _058_;
  always @(posedge clk)
    \step$18  <= _059_;
  always @(posedge clk)
    ending <= _060_;
  always @(posedge clk)
    restart <= _061_;
  always @(posedge clk)
    ended <= _062_;
  always @(posedge clk)
    \ended$23  <= _063_;
  always @(posedge clk)
    \ended$24  <= _064_;
  always @(posedge clk)
    \ended$25  <= _065_;
  always @(posedge clk)
    begun <= at_start;
  always @(posedge clk)
    \begun$28  <= begun;
  always @(posedge clk)
    overflowed <= _021_;
  always @(posedge clk)
    at_start <= _067_;
  always @(posedge clk)
    in_item__1 <= _068_;
  always @(posedge clk)
    in_word__1 <= _069_;
  always @(posedge clk)
    in_list__1 <= _070_;
  always @(posedge clk)
    in_list__2 <= _071_;
  always @(posedge clk)
    in_word__1_after <= _034_;
  always @(posedge clk)
    in_list__2_after <= _037_;
  always @(posedge clk)
    any_seen <= _040_;
  always @(posedge clk)
    \any_seen$39  <= any_seen;
  assign _003_ = | _002_;
  assign _004_ = side0 & side1;
  assign _006_ = side0 & side2;
  assign _008_ = _007_ & was_valid;
  assign _009_ = side0 & side3;
  assign _012_ = side4 & side5;
  assign _014_ = side0 & side1;
  assign _015_ = side4 & side5;
  assign _016_ = | { _015_, _014_ };
  assign _017_ = _016_ & was_valid;
  assign _074_ = _075_ ? _031_ : in_list__2;
  assign _076_ = _077_ ? 1'h0 : _074_;
  assign _078_ = _079_ ? _028_ : in_list__1;
  assign _080_ = _081_ ? 1'h0 : _078_;
  assign _082_ = _083_ ? _026_ : in_word__1;
  assign _084_ = _085_ ? 1'h0 : _082_;
  assign _086_ = _087_ ? _024_ : in_item__1;
  assign _088_ = _089_ ? 1'h0 : _086_;
  assign _090_ = _091_ ? 1'h0 : at_start;
  assign _092_ = _093_ ? 1'h1 : _090_;
  assign _094_ = _095_ ? 1'h0 : \ended$24 ;
  assign _096_ = _097_ ? 1'h0 : \ended$23 ;
  assign _098_ = _099_ ? 1'h0 : ended;
  assign _100_ = _101_ ? 1'h0 : ending;
  assign _102_ = _103_ ? 1'h1 : ending;
  assign _104_ = _105_ ? 1'h0 : _018_;
  assign _106_ = _107_ ? 1'h0 : step;
  assign _108_ = _109_ ? 1'h0 : valid;
  assign _110_ = _111_ ? 1'h0 : valid;
  v2_core_parser_cell_stack stack (
    .clear(at_start),
    .clk(clk),
    .overflowed(overflow),
    .pop(\$signal$43 ),
    .\port$66$0 (_051_),
    .\port$67$0 (_052_),
    .push(\$signal$42 ),
    .rst(rst),
    .top(top)
  );
  assign \$signal  = { _048_, _047_, _046_, _045_, _043_, _042_, _041_ };
  assign done = \ended$25 ;
  assign accepted = \any_seen$39 ;
  assign seen = \any_seen$39 ;
  assign symbol = { _052_, _051_ };
  assign \top$48  = top;
  assign push = \$signal$42 ;
  assign pop = \$signal$43 ;
  assign clear = at_start;
  assign \overflow$52  = overflowed;
  assign _075_ = \step$18 ;
  assign _077_ = restart;
  assign _071_ = _076_;
  assign _079_ = \step$18 ;
  assign _081_ = restart;
  assign _070_ = _080_;
  assign _083_ = \step$18 ;
  assign _085_ = restart;
  assign _069_ = _084_;
  assign _087_ = \step$18 ;
  assign _089_ = restart;
  assign _068_ = _088_;
  assign _091_ = \step$18 ;
  assign _093_ = restart;
  assign _067_ = _092_;
  assign _095_ = rst;
  assign _065_ = _094_;
  assign _097_ = rst;
  assign _064_ = _096_;
  assign _099_ = rst;
  assign _063_ = _098_;
  assign _101_ = rst;
  assign _062_ = _100_;
  assign _103_ = rst;
  assign _061_ = _102_;
  assign _105_ = rst;
  assign _060_ = _104_;
  assign _107_ = rst;
  assign _059_ = _106_;
  assign _109_ = rst;
  assign _058_ = _108_;
  assign _111_ = rst;
  assign _057_ = _110_;
  assign { _000_[6:3], _000_[1:0] } = 6'h00;
  assign _000_[2] = _043_;
  assign _011_ = _043_;
  assign { _022_[15:9], _022_[7:0] } = 15'h0000;
  assign _022_[8] = \$signal$7 [8];
  assign _033_ = \$signal$7 [8];
  assign { _044_[15:10], _044_[8:0] } = 15'h0000;
  assign _044_[9] = \$signal$7 [9];
  assign _055_ = \$signal$7 [9];
  assign { _066_[15:13], _066_[11:0] } = 15'h0000;
  assign _066_[12] = \$signal$7 [12];
  assign _072_ = \$signal$7 [12];
  assign _073_[5:0] = 6'h00;
  assign _073_[6] = _048_;
  assign _001_ = _048_;
  assign { _002_[15:4], _002_[0] } = 13'h0000;
  assign _002_[3:1] = \$signal$7 [3:1];
  assign _005_ = _004_;
  assign _007_ = _006_;
  assign _010_ = _009_;
  assign _013_ = _012_;
  assign _054_ = 1'h1;
  assign \$signal$42  = _053_;
endmodule

module v2_core_parser_cell_stack(rst, \port$66$0 , \port$67$0 , push, pop, top, clear, overflowed, clk);
  input rst;
  wire rst;
  input \port$66$0 ;
  wire \port$66$0 ;
  input \port$67$0 ;
  wire \port$67$0 ;
  input push;
  wire push;
  input pop;
  wire pop;
  output [1:0] top;
  wire [1:0] top;
  input clear;
  wire clear;
  output overflowed;
  reg overflowed = 1'h0;
  input clk;
  wire clk;
  wire _00_;
  wire _01_;
  wire [1:0] _02_;
  wire _03_;
  wire [1:0] _04_;
  wire _05_;
  wire _06_;
  wire _07_;
  wire _08_;
  wire _09_;
  wire _10_;
  wire [1:0] _11_;
  wire _12_;
  wire _13_;
  wire _14_;
  wire _15_;
  wire _16_;
  wire _17_;
  wire _18_;
  wire [1:0] _19_;
  wire _20_;
  wire _21_;
  wire [4:0] _22_;
  wire _23_;
  wire _24_;
  wire _25_;
  wire _26_;
  wire _27_;
  wire [1:0] _28_;
  wire _29_;
  wire [1:0] _30_;
  wire [1:0] _31_;
  wire [1:0] _32_;
  wire _33_;
  wire [1:0] _34_;
  wire [2:0] _35_;
  wire _36_;
  wire _37_;
  wire _38_;
  wire _39_;
  wire [2:0] _40_;
  wire _41_;
  wire _42_;
  wire [1:0] _43_;
  wire _44_;
  wire _45_;
  wire _46_;
  wire _47_;
  wire _48_;
  wire _49_;
  wire [2:0] _50_;
  wire _51_;
  wire [2:0] _52_;
  wire _53_;
  reg cleared = 1'h0;
  reg covered = 1'h0;
  reg [2:0] depth = 3'h0;
  reg entry1 = 1'h0;
  reg entry2 = 1'h0;
  reg entry3 = 1'h0;
  reg [1:0] if_popped = 2'h0;
  reg [1:0] otherwise = 2'h0;
  (* init = 1'h0 *)
  wire overflow;
  reg popped = 1'h0;
  reg pushed = 1'h0;
  wire [1:0] symbol;
  always @(posedge clk)
    otherwise <= _34_;
  assign _00_ = pushed | popped;
  assign _11_ = popped ? 2'h3 : 2'h1;
  assign _22_ = $signed({ 1'h0, depth }) + $signed(_11_);
  assign _33_ = ~ cleared;
  assign _39_ = pushed & _33_;
  assign _41_ = _40_ == 3'h4;
  assign _42_ = _39_ & _41_;
  assign _01_ = ! _43_;
  assign _03_ = _02_ == 2'h2;
  assign _06_ = pushed | popped;
  assign _07_ = popped ? entry2 : covered;
  assign _08_ = pushed | popped;
  assign _09_ = popped ? entry3 : entry1;
  assign _10_ = pushed | popped;
  assign _12_ = popped ? entry3 : entry2;
  assign _13_ = popped ? entry2 : entry1;
  assign _14_ = pushed ? covered : _13_;
  assign _15_ = ! _14_;
  assign _16_ = popped ? entry2 : entry1;
  assign _17_ = pushed ? covered : _16_;
  assign _21_ = popped ? entry2 : entry1;
  assign _23_ = pushed ? covered : _21_;
  assign _24_ = ! _23_;
  assign _25_ = popped ? entry2 : entry1;
  assign _26_ = pushed ? covered : _25_;
  assign _30_ = { push, push } & { \port$67$0 , \port$66$0  };
  assign _31_ = ~ { push, push };
  assign _32_ = _31_ & top;
  assign _34_ = _30_ | _32_;
  assign top = popped ? if_popped : otherwise;
  always @(posedge clk)
    pushed <= push;
  always @(posedge clk)
    popped <= pop;
  always @(posedge clk)
    cleared <= clear;
  always @(posedge clk)
    depth <= _35_;
  always @(posedge clk)
    overflowed <= _42_;
  always @(posedge clk)
    covered <= _05_;
  always @(posedge clk)
    entry1 <= _36_;
  always @(posedge clk)
    entry2 <= _37_;
  always @(posedge clk)
    entry3 <= _38_;
  always @(posedge clk)
    if_popped <= { _29_, _20_ };
  assign _44_ = _45_ ? _12_ : entry3;
  assign _46_ = _47_ ? _09_ : entry2;
  assign _48_ = _49_ ? _07_ : entry1;
  assign _50_ = _51_ ? _22_[2:0] : depth;
  assign _52_ = _53_ ? { 2'h0, pushed } : _50_;
  assign symbol = { \port$67$0 , \port$66$0  };
  assign overflow = overflowed;
  assign _45_ = _10_;
  assign _38_ = _44_;
  assign _47_ = _08_;
  assign _37_ = _46_;
  assign _49_ = _06_;
  assign _36_ = _48_;
  assign _51_ = _00_;
  assign _53_ = cleared;
  assign _35_ = _52_;
  assign _40_[1:0] = 2'h0;
  assign _40_[2] = depth[2];
  assign _43_[0] = 1'h0;
  assign _43_[1] = top[1];
  assign _02_[0] = 1'h0;
  assign _02_[1] = top[1];
  assign _04_[0] = 1'h0;
  assign _04_[1] = _03_;
  assign _05_ = _03_;
  assign _18_ = _17_;
  assign _19_[1] = 1'h0;
  assign _19_[0] = _15_;
  assign _20_ = _15_;
  assign _27_ = _26_;
  assign _28_[0] = 1'h0;
  assign _28_[1] = _26_;
  assign _29_ = _26_;
endmodule

module v2_core_parser_intake(rst, take, known, status, beat, clk);
  input rst;
  wire rst;
  input take;
  wire take;
  output known;
  wire known;
  output [2:0] status;
  wire [2:0] status;
  input [10:0] beat;
  wire [10:0] beat;
  input clk;
  wire clk;
  wire _000_;
  wire _001_;
  wire _002_;
  wire _003_;
  wire _004_;
  wire _005_;
  wire _006_;
  wire _007_;
  wire _008_;
  wire _009_;
  wire _010_;
  wire _011_;
  wire _012_;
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
  wire _027_;
  wire _028_;
  wire _029_;
  wire _030_;
  wire _031_;
  wire _032_;
  wire [15:0] _033_;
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
  wire [15:0] _050_;
  wire _051_;
  wire _052_;
  wire _053_;
  wire [2:0] _054_;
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
  wire _076_;
  wire _077_;
  wire _078_;
  wire _079_;
  wire _080_;
  wire _081_;
  wire _082_;
  wire _083_;
  wire _084_;
  wire _085_;
  wire _086_;
  wire _087_;
  wire [15:0] \$signal ;
  wire [15:0] \$signal$17 ;
  wire [7:0] \beat.data ;
  wire [1:0] \beat.kind ;
  wire \beat.last ;
  reg closed = 1'h0;
  (* init = 1'h0 *)
  wire \closed$47 ;
  reg closed_out = 1'h0;
  reg closes = 1'h0;
  reg \closes$6  = 1'h0;
  reg continued = 1'h0;
  (* init = 1'h0 *)
  wire first;
  reg first_out = 1'h0;
  reg found = 1'h0;
  reg found_out = 1'h0;
  reg hits = 1'h0;
  reg is_empty = 1'h0;
  reg \is_empty$11  = 1'h0;
  reg is_token = 1'h0;
  reg \is_token$13  = 1'h0;
  reg last = 1'h0;
  (* init = 1'h0 *)
  wire \last$50 ;
  reg \last$9  = 1'h0;
  reg last_out = 1'h0;
  reg \last_out$40  = 1'h0;
  reg malformed = 1'h0;
  reg packet_open = 1'h0;
  reg past_limit = 1'h0;
  reg position_open = 1'h0;
  reg refused = 1'h0;
  reg sentence_open = 1'h0;
  reg side0 = 1'h0;
  reg side1 = 1'h0;
  reg taken = 1'h0;
  reg \taken$4  = 1'h0;
  (* init = 1'h0 *)
  wire \taken$45 ;
  reg taken_out = 1'h0;
  reg \taken_out$31  = 1'h0;
  reg [7:0] token = 8'h00;
  reg [7:0] \token$33  = 8'h00;
  reg [7:0] \token$34  = 8'h00;
  reg [7:0] \token$35  = 8'h00;
  (* init = 8'h00 *)
  wire [7:0] \token$46 ;
  wire too_long;
  wire unknown;
  reg was_empty = 1'h0;
  reg \was_empty$29  = 1'h0;
  always @(posedge clk)
    \taken$4  <= _037_;
  always @(posedge clk)
    closes <= _038_;
  always @(posedge clk)
    \closes$6  <= _039_;
  always @(posedge clk)
    last <= beat[10];
  always @(posedge clk)
    \last$9  <= last;
  always @(posedge clk)
    is_empty <= _011_;
  always @(posedge clk)
    \is_empty$11  <= is_empty;
  always @(posedge clk)
    is_token <= _022_;
  always @(posedge clk)
    \is_token$13  <= is_token;
  always @(posedge clk)
    side0 <= _044_;
  always @(posedge clk)
    side1 <= _051_;
  always @(posedge clk)
    hits <= _053_;
  always @(posedge clk)
    found <= _040_;
  always @(posedge clk)
    malformed <= _041_;
  always @(posedge clk)
    position_open <= _042_;
  always @(posedge clk)
    packet_open <= _043_;
  always @(posedge clk)
    sentence_open <= _045_;
  always @(posedge clk)
    past_limit <= 1'h0;
  always @(posedge clk)
    continued <= sentence_open;
  always @(posedge clk)
    closed <= _046_;
  always @(posedge clk)
    refused <= malformed;
  always @(posedge clk)
    was_empty <= \is_empty$11 ;
  always @(posedge clk)
    \was_empty$29  <= was_empty;
  always @(posedge clk)
    taken_out <= _047_;
  always @(posedge clk)
    \taken_out$31  <= _048_;
  always @(posedge clk)
    token <= beat[7:0];
  always @(posedge clk)
    \token$33  <= token;
  always @(posedge clk)
    \token$34  <= \token$33 ;
  always @(posedge clk)
    \token$35  <= \token$34 ;
  always @(posedge clk)
    closed_out <= _049_;
  always @(posedge clk)
    found_out <= found;
  always @(posedge clk)
    first_out <= _015_;
  always @(posedge clk)
    last_out <= \last$9 ;
  always @(posedge clk)
    \last_out$40  <= last_out;
  assign _011_ = beat[9:8] == 2'h2;
  assign _022_ = ! beat[9:8];
  assign _044_ = | _033_;
  assign _051_ = | _050_;
  assign _052_ = side0 & side1;
  assign _001_ = position_open ? found : 1'h0;
  assign _002_ = \is_token$13  ? hits : 1'h0;
  assign _003_ = _001_ | _002_;
  assign _004_ = malformed & packet_open;
  assign _005_ = \is_empty$11  & \last$9 ;
  assign _006_ = ~ packet_open;
  assign _007_ = _005_ & _006_;
  assign _008_ = \is_token$13  | _007_;
  assign _009_ = ~ _008_;
  assign _010_ = _004_ | _009_;
  assign _012_ = ~ \closes$6 ;
  assign _013_ = ~ \last$9 ;
  assign _014_ = ~ \last$9 ;
  assign _015_ = ~ continued;
  assign \$signal$17  = 1'h1 << beat[3:0];
  assign _016_ = ! beat[7:4];
  assign _017_ = beat[7:4] == 1'h1;
  assign _018_ = beat[7:4] == 2'h2;
  assign _019_ = beat[7:4] == 2'h3;
  assign _020_ = beat[7:4] == 3'h4;
  assign _021_ = beat[7:4] == 3'h5;
  assign _023_ = beat[7:4] == 3'h6;
  assign _024_ = beat[7:4] == 3'h7;
  assign _025_ = beat[7:4] == 4'h8;
  assign _026_ = beat[7:4] == 4'h9;
  assign _027_ = beat[7:4] == 4'ha;
  assign _028_ = beat[7:4] == 4'hb;
  assign _029_ = beat[7:4] == 4'hc;
  assign _030_ = beat[7:4] == 4'hd;
  assign _031_ = beat[7:4] == 4'he;
  assign _032_ = beat[7:4] == 4'hf;
  assign _034_ = refused | \was_empty$29 ;
  always @(posedge clk)
    taken <= _036_;
  assign _054_ = _055_ ? 3'h7 : 3'h0;
  assign _056_ = _057_ ? 1'h0 : closed;
  assign _058_ = _059_ ? 1'h0 : taken_out;
  assign _060_ = _061_ ? 1'h0 : \taken$4 ;
  assign _062_ = _063_ ? 1'h0 : \closes$6 ;
  assign _064_ = _065_ ? _014_ : sentence_open;
  assign _066_ = _067_ ? 1'h0 : _064_;
  assign _068_ = _069_ ? _013_ : packet_open;
  assign _070_ = _071_ ? 1'h0 : _068_;
  assign _072_ = _073_ ? _012_ : position_open;
  assign _074_ = _075_ ? 1'h0 : _072_;
  assign _076_ = _077_ ? _010_ : malformed;
  assign _078_ = _079_ ? _003_ : found;
  assign _080_ = _081_ ? 1'h0 : closes;
  assign _082_ = _083_ ? 1'h0 : _000_;
  assign _084_ = _085_ ? 1'h0 : taken;
  assign _086_ = _087_ ? 1'h0 : take;
  assign \$signal  = { _032_, _031_, _030_, _029_, _028_, _027_, _026_, _025_, _024_, _023_, _021_, _020_, _019_, _018_, _017_, _016_ };
  assign too_long = 1'h0;
  assign unknown = 1'h0;
  assign \taken$45  = \taken_out$31 ;
  assign \token$46  = \token$35 ;
  assign \closed$47  = closed_out;
  assign first = first_out;
  assign \last$50  = \last_out$40 ;
  assign \beat.data  = beat[7:0];
  assign \beat.kind  = beat[9:8];
  assign \beat.last  = beat[10];
  assign _055_ = refused;
  assign status = _054_;
  assign _057_ = rst;
  assign _049_ = _056_;
  assign _059_ = rst;
  assign _048_ = _058_;
  assign _061_ = rst;
  assign _047_ = _060_;
  assign _063_ = rst;
  assign _046_ = _062_;
  assign _065_ = \closes$6 ;
  assign _067_ = rst;
  assign _045_ = _066_;
  assign _069_ = \taken$4 ;
  assign _071_ = rst;
  assign _043_ = _070_;
  assign _073_ = \taken$4 ;
  assign _075_ = rst;
  assign _042_ = _074_;
  assign _077_ = \taken$4 ;
  assign _041_ = _076_;
  assign _079_ = \taken$4 ;
  assign _040_ = _078_;
  assign _081_ = rst;
  assign _039_ = _080_;
  assign _083_ = rst;
  assign _038_ = _082_;
  assign _085_ = rst;
  assign _037_ = _084_;
  assign _087_ = rst;
  assign _036_ = _086_;
  assign _000_ = take;
  assign _033_ = { _032_, _031_, _030_, _029_, _028_, _027_, _026_, _025_, _024_, _023_, _021_, _020_, _019_, _018_, _017_, _016_ };
  assign _050_ = \$signal$17 ;
  assign _053_ = _052_;
  assign _035_ = _034_;
  assign known = _034_;
endmodule

module v2_core_parser_results(rst, reserve, room, push, entry, o__valid, o__payload, o__ready, clk);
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

module v2_core_requests(clk, rst, o__ready, i__payload, main, o__valid, i__ready, i__valid);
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

module v2_core_responses(clk, rst, i__payload, i__valid, main, o__valid, i__ready, o__ready);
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
