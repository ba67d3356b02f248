"""Model-written pairs by kind. `{old|new}` marks where the second text of a pair differs from the first."""

import re
from typing import NamedTuple

from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, MUSEUM_ZH, PLANT_ZH
from tests.duplicates.verify.stories import (
    ARABIC,
    BRIDGE_ZH,
    DAM_EN,
    DRUG_ZH,
    FOOT_EN,
    FOOT_ZH,
    GERMAN,
    HEAD_EN,
    HEAD_ZH,
    HINDI,
    KOREAN,
    MERGER_EN,
    NOTICE_EN,
    NOTICE_ZH,
    PREVIEW_EN,
    PREVIEW_ZH,
    THAI,
)

_CHOICE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


class Pair(NamedTuple):
    old: str
    new: str
    old_title: str | None = None
    new_title: str | None = None
    days: float | None = None
    must_keep: tuple = ()


def both(template):
    return tuple(_CHOICE.sub(side, template).replace("¦", "|") for side in (r"\1", r"\2"))


def is_chinese(text):
    return bool(re.search("[一-鿿]", text))


def inside(article, paragraph, place=2):
    paragraphs = article.split("\n")
    paragraphs.insert(place, paragraph)
    return "\n".join(paragraphs)


def edited(text, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def in_flashes(templates):
    return [Pair(*both(template)) for template in templates]


def in_articles(templates):
    pairs = []
    for number, template in enumerate(templates):
        articles = (BRIDGE_ZH, DRUG_ZH) if is_chinese(template) else (DAM_EN, MERGER_EN)
        pairs.append(Pair(*(inside(articles[number % 2], text) for text in both(template))))
    return pairs


def tables(between_cells, between_rows):
    return [
        intro + "\n" + between_rows.join(row.replace(" ", between_cells) for row in rows)
        for intro, rows in TABLES
    ]


def added(sentences_for):
    """Each sentence as a last paragraph, as one in the middle, and at the end of the first."""
    return [
        Pair(story, text)
        for story in STORIES.values()
        for sentence in sentences_for(story)
        for text in (
            f"{story}\n{sentence}",
            inside(story, sentence),
            story.replace("\n", f" {sentence}\n", 1),
        )
    ]


def titled(rows, **more):
    return [Pair(text, text, *both(template), **more) for text, template in rows]


def replaced(rows):
    return [Pair(text, edited(text, old, new)) for text, old, new in rows]


STORIES = {"bridge": BRIDGE_ZH, "drug": DRUG_ZH, "dam": DAM_EN, "merger": MERGER_EN}
CHANGED = {
    "sign": [
        "统计部门公布，澄川市七月工业品出厂价格同比{0.4%|-0.4%}，与市场此前的预期有一定差距。",
        "岚峰制药披露的半年报显示，报告期内经营现金流为{-3200|3200}万元，主要受回款节奏影响。",
        "气象台预计，明天早晨栖霞山区最低气温{|零下}6℃，市民出行请注意添衣保暖。",
        "截至收盘，澄川综合指数报2841点，涨跌幅{+|-}1.26%，两市成交额与前一日基本持平。",
        "园区上季度用电量增速为{|负}2.1%，管委会将在下月的例会上分析具体原因。",
        "禾木生物今年前三季度每股收益{|－}0.18元，公司称研发费用仍然是最大的开支。",
        "Factory output in the Calder region was {0.7|-0.7} percent on the month, the statistics office said.",
        "The fund's return for the quarter came to {+|−}3.4%, according to a letter sent to its investors.",
        "Forecasters expect an overnight low of {|minus }4 degrees on the moors above the town of Fenwick.",
        "Aldous Mills reported free cash flow of {$12|-$12} million for the half year that ended in June.",
        "Aldous Mills put its earnings per share for the latest quarter at {0.42|(0.42)} in a filing with the exchange.",
        "The laboratory measured lead at {<|>}10 micrograms a litre in samples taken from the town's taps.",
        "Net income for the year was {$3.1|($3.1)} million, the biscuit maker said in its annual report.",
    ],
    "arrow": [
        "今日澄川农批市场生猪均价每公斤15.8元，较昨日{↑|↓}0.3元，交易量保持平稳。",
        "午间收盘，岚峰制药报41.20元 {▲|▼}2.35%，成交额位居医药板块前列。",
        "本周栖霞区二手住宅成交412套，环比{⬆|⬇}8%，带看量与上周大致相当。",
        "本周全市空气质量综合排名中，栖霞区位列第五{↑|↓}，其余各区名次见附表。",
        "Tessler Foods closed at 84.10 {▲|▼} 1.9% in heavy trading on the Dunmore exchange on Friday.",
        "Wholesale butter stood at 5,120 a tonne, 3%{↑|↓} on the week, the dairy board's survey showed.",
        "Fenwick house prices this month: {📈|📉} 2.2% against a year earlier, the lenders' association said.",
        "The Dunmore freight index ended the week at 1,482 points {↗|↘} as owners waited for the harvest.",
    ],
    "currency": [
        "澄川港务集团与海外船东签订了总额4.5亿{元|美元}的长期装卸合同，期限为十年。",
        "禾木生物完成新一轮融资，金额为8000万{港元|欧元}，资金将用于建设中试车间。",
        "这批进口检测设备的采购价为320万{元|日元}，将安装在园区的公共实验室里。",
        "这幅山水长卷昨晚在秋季拍卖会上以960万{新台币|港币}成交，买家通过电话出价。",
        "The regulator fined Calder Valley Water {£|€}2.5 million over sewage spills in the River Lenn.",
        "Tessler Foods will raise {US$|HK$}300 million through a sale of five-year bonds next week.",
        "The new cold store at Dunmore docks will cost 45 million {euros|francs}, the port authority said.",
        "The winning bid for the Fenwick tram contract was {CHF|SEK} 410 million, the city said in a notice.",
        "The island's government has set aside 90 million {pesos|dollars} to rebuild schools after the storm.",
    ],
    "unit": [
        "执法人员在栖霞区一处仓库查获假冒化肥35{吨|公斤}，案件正在进一步办理当中。",
        "澄川银行宣布，自下月起将一年期存款利率下调0.5{个百分点|个基点}，其他期限保持不变。",
        "受线路检修影响，南岸片区将停止供水12{小时|天}，请居民提前做好储水准备。",
        "新规划的湿地保护区面积达到480{亩|公顷}，范围包括江心洲和两岸的滩涂。",
        "法院一审以诈骗罪判处被告人邵某有期徒刑8{个月|年}，并责令其退赔全部损失。",
        "园区新建的食堂每{天|月}可以处理厨余垃圾20吨，产生的沼气用于发电。",
        "今年全市计划改造老旧小区住宅1200{户|栋}，所需资金由市区两级财政分担。",
        "The spill has spread 12 {miles|kilometres} down the River Lenn, the environment agency said.",
        "A judge in Dunmore jailed the former treasurer for 18 {months|years} for stealing from the charity.",
        "The planned wind farm off Fenwick Head will have a capacity of 400 {MW|GW}, its developer said.",
        "Drivers at the depot will be paid 950 pounds a {week|month} under the offer made by the company.",
        "The battery plant at Thornby will be able to store 200 {MWh|kWh} when it opens next summer.",
        "The central bank of Verland raised its main rate by 2 {percent|percentage points} at an emergency meeting.",
    ],
    "figure": [
        "截至今天中午，栖霞区山体滑坡已造成{3|5}人死亡，搜救工作仍在紧张进行。",
        "截至今天中午，栖霞区山体滑坡已造成{两|三}人死亡，搜救工作仍在紧张进行。",
        "本届澄川马拉松共有{一万五|一万八}人报名参赛，组委会将通过抽签确定名额。",
        "岚峰制药预计全年净利润同比增长{两成|三成}，主要得益于新产品的放量。",
        "警方通报，事故发生在{G56|G65}高速栖霞段，现场交通已经恢复正常。",
        "The death toll from the landslide near Thornby has risen to {one|two}, rescue workers said on Friday.",
        "Aldous Mills will close its {second|third} bakery in the region before the end of the year, it said.",
        "About {half|a quarter} of the staff at the Dunmore depot will lose their jobs under the plan.",
        "The airline said flight {VL204|VL240} had returned to Fenwick after the crew smelled smoke.",
    ],
    "actors": [
        "{岚峰制药|禾木生物}已向法院起诉{禾木生物|岚峰制药}，要求对方停止侵犯其专利并赔偿损失。",
        "在昨晚的半决赛中，{澄川队|栖霞队}凭借终场前的进球淘汰了{栖霞队|澄川队}，晋级本周末的决赛。",
        "董事会决定，由{贺文澜|邵景行}接替{邵景行|贺文澜}担任总经理，任期三年。",
        "这趟新开的列车每天早上从{南京|杭州}出发，中午抵达{杭州|南京}，全程设有餐车。",
        "本次评比中，{澄川|栖霞}获得金奖，{栖霞|澄川}获得银奖，颁奖仪式将在下月举行。",
        "检方指控，{王某|李某}在停车场持械打伤了{李某|王某}，随后驾车离开现场。",
        "{Brantley|Corvin} has sued {Corvin|Brantley} for breach of contract over a delayed shipment of turbines.",
        "{Fenwick Rovers|Dunmore Town} beat {Dunmore Town|Fenwick Rovers} 2-1 on Saturday to reach the regional cup final.",
        "Police said that the {driver|cyclist} had attacked the {cyclist|driver} after an argument at the lights.",
        "The bank will move its head office from {Leeds|Bristol} to {Bristol|Leeds} by the end of next year.",
        "{Oakes|Ibarra} won 52 percent of the vote, while {Ibarra|Oakes} took 41 percent, the returning officer said.",
        "On Friday, {Verland|Ostria}, which chairs the talks, expelled two diplomats from {Ostria|Verland}.",
        "The broker changed its rating on the shares from {buy|hold} to {hold|buy} after meeting the management.",
        "目击者{表示|称}，当时一辆{三轮|电动}车在路口撞上了一辆{电动|三轮}车，所幸无人受伤，{目前|当前}路面已经清理完毕。",
        "The council voted to change the speed limit on the ring road from {40|50} to {50|40} miles an hour.",
    ],
    "label": [
        "因设备检修，澄川站{A|B}出口自明日起临时封闭，请乘客从其他出口通行。",
        "澄川老街的百年变迁{（上）|（下）}：一条石板路见证了码头商号的兴衰起落。",
        "市防汛指挥部决定，自今日十八时起启动防汛{Ⅲ|Ⅱ}级应急响应，各单位要加强值守。",
        "疾控中心监测显示，近期本市流行的流感以{甲|乙}型为主，学校应当做好晨检。",
        "禾木生物宣布完成{B|C}轮融资，所得资金将主要用于推进两项临床试验。",
        "关于公布全市历史建筑保护名录的通知{（一）|（二）}已经印发，各区应当遵照执行。",
        "Terminal {A|B} at Fenwick airport will be closed all weekend while the baggage belts are replaced.",
        "Tessler Foods will buy back its Class {B|C} shares at a small premium to the market price.",
        "The Phase {II|III} trial of the asthma drug met its main goal, the company said in a statement.",
        "Health officials have confirmed an outbreak of hepatitis {A|E} among guests of a hotel in Dunmore.",
        "The agency now rates the water company's bonds {AA|AA-} and will review them again in the spring.",
        "The agency now rates the water company's bonds {BBB+|BBB} and will review them again in the spring.",
        "Trains will leave from platform {4a|4b} at Dunmore until the roof has been repaired.",
        "《澄川往事》{上|下}部今晚开播，讲述了一个码头家族三代人的故事。",
    ],
    "negation": [
        "市教育局表示，小学不会提前放假，中学{|不}会提前放假，具体安排由学校通知家长。",
        "公司回应称，一号车间已经恢复生产，二号车间{已经|尚未}恢复生产，订单交付正在协调。",
        "经专家组鉴定，这批疫苗{存在|不存在}质量问题，有关情况已经上报主管部门。",
        "调查组认为，事故与司机疲劳驾驶{有|无}关，完整报告将在月底向社会公布。",
        "岚峰制药称，公司{有|没有}裁员计划，外界关心的其他问题将在股东大会上说明。",
        "持有旧版乘车卡的市民{可以|无法}在新开通的快线上刷卡，详情可向车站咨询。",
        "The mayor said she would not resign, and her deputy said he would {|not }resign, after the audit was published.",
        "The jury found the former treasurer {|not }guilty of fraud after deliberating for two days.",
        "Inspectors found {|no }evidence of contamination at the bakery, according to their report.",
        "The airline {will|won’t} fly to Verland this winter, a spokeswoman said in an emailed statement.",
        "The old footbridge at Thornby is {still|no longer} safe to use, the county surveyor told councillors.",
        "Ministers are {likely|unlikely} to extend the fuel subsidy beyond April, two officials said.",
    ],
    "name": [
        "澄川市人大常委会今天决定，任命{陆启明|陆启航}为市水务局局长，任期从即日算起。",
        "{恒岳建材|恒悦建材}因虚开发票被税务部门立案调查，公司称将积极配合。",
        "省气象台发布暴雨预警，预计{江西|山西}北部今夜将出现强降水，局地伴有雷暴大风。",
        "这项研究由{霍尔登（Peter Holden）|梅瑟（Joan Mercer）}主持，历时三年才告完成。",
        "警方已将涉嫌纵火的{张某|刘某}抓获归案，案件正在进一步侦办之中。",
        "The board has named {Joan Mercer|John Mercer} as finance director with effect from the first of May.",
        "The shipping line will stop calling at ports in {Austria|Australia} from June, it told customers.",
        "{Halden|Holden} Motors is recalling its newest van because the rear doors can open while it is moving.",
        "Regulators have opened an inquiry into {KPX|KPS} over the way it sold insurance to pensioners.",
    ],
    "name beside a harmless change": [
        "{韩立群|陆启明}会见霍尔登（Peter Holden），双方讨论了港口合作。",
        "{上海|南京}代表霍尔登（Peter Holden）出席了当天的签约仪式。",
        "{法国|德国}人霍尔登（Peter Holden）出席了当天的签约仪式。",
        "{特朗普女儿|川普儿子}当天出席了仪式，并在会后接受了采访。",
        "{王磊表示|李强指出}，工程将按期完成，沿线居民的出行不会受到影响。",
        "{医生王磊|大夫李强}在现场遭到殴打，目前已被送往医院接受治疗。",
        "{上海警方|南京公安}已经对此事立案调查，案件正在进一步办理之中。",
        "{华为公司|小米集团}已经对此事作出回应，称将积极配合调查。",
    ],
    "name that looks like a rewording": [
        "{中国银行|中国建设银行}已经对此事作出回应，称将积极配合调查。",
        "{王小磊|王磊}已经对此事作出回应，称将积极配合调查。",
        "{苹果|Google}已经对此事作出回应，称将积极配合调查。",
        "{他信|英拉}已经被警方带走调查，案件正在办理之中。",
        "{该公司|华为}上月的手机出货量明显增加，其中海外的增幅最大。",
        "{我国|日本}上月的粮食进口量明显增加，其中大豆的增幅最大。",
        "{Sudan|South Sudan} has closed its border to all traffic from Monday, officials in the capital said.",
        "Schools in {West Virginia|Virginia} will be closed from Monday, officials in the capital said.",
    ],
    "outcome": [
        "澄川中院二审{维持|撤销}了一审判决，双方当事人均未到庭，判决书已经邮寄送达。",
        "失联两天的三名登山者今天上午被找到，均已{获救|遇难}，家属正在赶往现场。",
        "栖霞区的化工厂火灾目前{已被扑灭|仍在燃烧}，周边道路实行临时交通管制。",
        "园区管委会通报，第二季度招商引资目标{已经完成|未能完成}，下一步将调整考核办法。",
        "受访的多数居民对新的停车收费办法表示{满意|不满}，街道将汇总意见后上报。",
        "The appeal court {upheld|overturned} the ruling against the water company in a short written judgment.",
        "The three climbers missing on Thornby Fell were found {alive|dead} on Sunday morning, police said.",
        "Quarterly profit at the biscuit maker {beat|missed} the forecasts of analysts polled last week.",
        "Talks between the union and the port {resumed|collapsed} on Monday night, both sides said.",
    ],
    "lone word": [
        "受大雾影响，澄川港今天的客运航线全部{照开|改道}，旅客可以致电港务集团咨询。",
        "申请人须在本市连续缴纳社保满两年，{且|或}在本市拥有稳定的住所。",
        "警方通报，报警的是伤者的{哥哥|弟弟}，他当时正在现场附近的店铺里。",
        "按照协议，港务集团将在明年先行偿还这笔贷款的{本金|利息}，其余部分另行商定。",
        "园区食堂将为夜班工人提供{热食|补贴}，具体办法由各家企业自行确定。",
        "这些蔬菜的批发价都以每{公斤|斤}计算，由市场管理方在每天清晨采集。",
        "停水范围包括望江路、梧桐里{|、青竹新村}和沿线的商户，请居民提前做好储水准备。",
        "The new timetable will be published {online|in print} before the railway changes its services.",
        "The walkout at the depot will begin {Monday 6am|regardless}, the drivers' union told its members.",
        "Tickets for the opening night are {|non-}transferable, the theatre said in a notice on its website.",
    ],
    "contrast among synonyms": [
        "园区管委会{表示|称}，{目前|当前}已经决定{放宽|收紧}对外来车辆的管理，{措施|举措}下月起执行。",
        "疾控中心{表示|称}，{近日|日前}报告的病例都是{流感|麻疹}，{目前|当前}没有发现重症。",
        "商务部门{表示|称}，{近日|日前}本市的蔬菜价格{大幅上涨|小幅上升}，{目前|当前}供应总体平稳。",
        "Police {said|stated} that the former treasurer of the {firm|company} had been {arrested|charged} on Monday night.",
        "受访{市民|居民}{表示|称}，{目前|当前}对新的停车收费办法感到{满意|不满}。",
        "The {company|firm} {said|stated} that its prices {include|exclude} delivery and would {begin|start} in May.",
        "Police {said|stated} the {road|street} was closed after the driver's {wife|daughter} {asked|requested} help.",
        "The {company|firm} told its investors that the top {two|four} bidders for the work would {get|receive} a contract in the autumn.",
    ],
    "certainty": [
        "恒岳建材{将|已}向法院申请破产重整，公司的各条生产线目前仍在运转。",
        "受台风影响，澄川机场今晚的航班{部分|全部}取消，旅客可以免费办理退改签。",
        "这家电池厂{可能|确定}落户栖霞工业园，当地已经预留了建设用地。",
        "The carmaker {may|will} close its plant at Fenwick next year, according to a letter sent to staff.",
        "The airport said that {some|all} flights would be cancelled tonight because of the storm.",
        "The former treasurer has been {charged with|convicted of} stealing from the lifeboat charity.",
        "Tessler will cut prices {by|to} 20 cents a packet from next month, it told retailers.",
        "澄川银行宣布，将首套房贷款利率下调{了|至}3.1%，新的标准从下月起执行。",
    ],
    "limit": [
        "Customers who lost their supply will get refunds of {|up to }300 pounds each.",
        "The repairs will close the valley road for {at least |}six weeks, the council said.",
        "The free bus pass will be open to all residents aged {|under }65 from next month.",
        "Fines for fishing from the dam will be {up to|at least} 500 pounds, the company warned.",
        "The discount applies to trade orders of 200 packets{| or more} until the end of the year.",
        "交警部门规定，载重30吨{|以下}的货车可以在夜间通行大桥。",
        "按照补偿方案，沿线受影响的居民每户可获得{|最高}5000元补贴。",
        "施工期间，滨江路的部分路段将封闭{至少|}六周，请市民提前绕行。",
    ],
    "hedge": [
        "A contractor {allegedly |}falsified the inspection records of the wall last year.",
        "Police charged the site manager with {attempted |}murder after the incident on Friday.",
        "The company has {|temporarily }closed its visitor centre at the head of the valley.",
        "The firm {plans to |}cut 200 jobs at its Fenwick depot this year, a union official said.",
        "The ban applies to all boats{| except canoes} on the river below the weir.",
        "据警方通报，施工方负责人{涉嫌|}挪用工程款，案件已移交检察机关。",
        "消防部门表示，这起事故{疑似|}由电路老化引起，现场没有人员伤亡。",
        "恒岳建材公告称，公司{拟|}关闭南岸的两家工厂，并妥善安置员工。",
        "生态环境局表示，该项目{|有条件}通过了环保审查，下月可以开工。",
    ],
    "figure in brackets": [
        "这笔贷款的总额为{40|60}亿美元（{约31亿英镑|81亿新元}），将分三年发放给港务集团。",
        "The firm employs 400 people ({120|180} of them in Fenwick) and has no plans to move, it said.",
        "被告人邵某今年45岁（{刑期8个月|刑期3年}），已经被移送监狱服刑。",
        "这座仓库占地20亩（{存粮35吨|存粮900公斤}），目前已经被查封。",
        "The judge jailed 2 men ({18 months|5 years} each) for stealing from the lifeboat charity last year.",
        "The port ordered 3 cranes ({$40 million|£90 million}) and will take delivery of them next spring.",
    ],
    "date": [
        "栖霞区中小学的开学时间定在{9月1日|9月8日}，各校要提前做好校舍安全检查。",
        "岚峰制药发布{一|三}季度业绩报告，营业收入和净利润均实现了小幅增长。",
        "南岸片区的停电检修安排在{周六|周日}白天进行，请居民提前做好准备。",
        "新的垃圾分类办法将从{2026|2027}年起施行，过渡期内以劝导为主。",
        "The ring road will be closed from {9 a.m.|9 p.m.} on Saturday while a footbridge is lifted into place.",
        "Aldous Mills reported a small rise in {first|third}-quarter sales, helped by demand for cheaper biscuits.",
        "The inquiry into the dam will publish its findings in {May|March}, its chairman told reporters.",
        "Aldous Mills said that {Q1|Q2} sales were flat, as higher prices made up for lower volumes.",
        "The deadline for claims is {03/04/2026|04/03/2026}, the council said in a notice to residents.",
    ],
    "figure beside small print": [
        "记者从应急管理局了解到，事故已造成{4|9}人受伤，伤者都已送往医院。",
        "这段视频的播放量{已达300万|已达900万}，拍摄者因编造险情被警方行政拘留。",
        "Tessler plans to sell new shares: {4|9} million in all, to be priced next week by its bankers.",
        "The report, written by {Joan Mercer|Peter Lund}, blames the council for the collapse of the footbridge.",
        "The wall gave way {two|six} hours ago and water is still rising in the lower part of the village.",
    ],
    "close figure": [
        "景区对{65|60}周岁以上的游客免收门票，入园时需要出示本人的身份证件。",
        "澄川市去年末常住人口为{512.4|512.9}万人，城镇化率比上一年略有提高。",
        "今日人民币对美元汇率中间价报{7.1052|7.1025}，银行间市场交投较为清淡。",
        "洪水已经造成全县{1012|1048}间房屋倒塌，安置点的物资供应基本充足。",
        "The central bank set its main rate at {4.25|4.5} percent, in line with what economists had expected.",
        "Officials said that {at least 30|at least 34} people had died in the floods in the north of Verland.",
        "Officials said that {more than 100|more than 120} homes had been destroyed by the fire on the moor.",
        "The company now expects sales of {$1.2|$1.25} billion this year, it said in a trading update.",
        "The company expects growth of {3-5|3-4} percent this year, it said in a trading update on Monday.",
    ],
}  # fmt: skip
TABLES = [
    ("澄川农批市场今日蔬菜批发价格如下（元/公斤）：", ["品种 最低价 最高价", "白菜 1.2 1.8", "黄瓜 3.6 {4.4|4.8}", "番茄 4.8 5.6", "土豆 2.2 2.6", "茄子 3.0 3.8"]),
    ("本轮联赛结束后，积分榜前五名如下：", ["球队 场次 积分", "{澄川|栖霞} 20 45", "{栖霞|澄川} 20 43", "云渡 20 38", "南岸 20 31", "松岭 20 29"]),
    ("各区上月新房和二手房成交套数统计如下：", ["区域 新房 二手房", "城东 312 455", "城西 {208|371} {371|208}", "南岸 96 140", "栖霞 187 265"]),
    ("Closing prices at the Dunmore grain market, in pounds a tonne:", ["Crop Spot Forward", "Wheat 188 194", "Barley 161 {166|161}", "Oats 143 149", "Rye 171 175", "Beans 214 220"]),
    ("Votes counted so far in the election for mayor of Fenwick:", ["Candidate Votes Share", "{Oakes|Mercer} 18,204 44.1", "{Mercer|Oakes} 15,911 38.5", "Ibarra 4,870 11.8", "Lund 2,311 5.6"]),
    ("How the main shares on the Dunmore exchange ended the day:", ["Share Close Change", "Tessler 84.10 +1.20", "Aldous 31.55 {+|-}0.45", "Corvin 12.08 -0.10", "Brantley 56.70 +0.85"]),
]  # fmt: skip
RESPELT = {
    "same figure": [
        "本届澄川马拉松共有{15000|一万五}人报名参赛，组委会将通过抽签确定最终名额。",
        "这套临江的老房子最后以{230万|两百三十万}元成交，买家是一对刚退休的教师。",
        "园区普通技工的平均月薪已经达到{8500|八千五}元，比周边县城高出不少。",
        "气象台预计，明天早晨栖霞山区最低气温{-6℃|零下6摄氏度}，市民出行请注意添衣保暖。",
        "执法人员在栖霞区一处仓库查获假冒化肥350{公斤|千克}，案件正在进一步办理当中。",
        "岚峰制药预计全年净利润同比增长{30%|三成}，主要得益于新产品的放量。",
        "The regulator fined Calder Valley Water {£2.5 million|2.5 million pounds} over sewage spills in the River Lenn.",
        "Tessler Foods will raise {$1.2 billion|$1.2bn} through a sale of five-year bonds next week.",
        "Factory output in the Calder region was {-0.7%|minus 0.7 percent} on the month, the statistics office said.",
        "The spill has spread {12 km|twelve kilometres} down the River Lenn, the environment agency said.",
        "The new timetable comes into force at {6 p.m.|18:00} on Friday, the railway told its passengers.",
        "The inquiry into the dam will open on {14 March|March 14} in the town hall, its chairman told reporters.",
        "The petition against the closure drew {27,480|nearly 27,500} signatures in a week, organisers said.",
        "The charity served {2,500|two thousand five hundred} meals over the holiday, its organisers said.",
    ],
    "same actors": [
        "{岚峰制药和禾木生物|禾木生物和岚峰制药}今天签署了合作协议，双方将共同建设一座中试车间。",
        "{Brantley and Corvin|Corvin and Brantley} have agreed to build a turbine factory together at Dunmore docks.",
    ],
    "same name": [
        "代表团在{义大利|意大利}考察了两座港口，并与当地的航运企业举行了座谈。",
        "美国众议院前议长{佩洛西|裴洛西}当天出席了仪式，并在会后接受了采访。",
        "这项研究由{霍尔登|贺尔登}（Peter Holden）主持，历时三年才告完成。",
        "这项研究由霍尔登（{Anne Hillier|AnneHillier}）主持，历时三年才告完成。",
        "发言人在会上说：“{韩立群|我们}强调，各项工程都要按期完成。”",
        "{特朗普表示|川普说}，工程将按期完成，沿线居民的出行不会受到影响。",
        "{我国|中国}上月的粮食进口量明显增加，其中大豆的增幅最大。",
    ],
    "other conversion": [
        "这笔贷款的总额为40亿美元（{约31亿英镑|54亿新元}），将分三年发放给港务集团。",
        "The loan comes to 400 million euros ({$430 million|£340 million}) and will be paid out over three years.",
    ],
}  # fmt: skip

SWAPPED_FACTS = [
    (PLANT_ZH, "12400万", "18400万"),
    (PLANT_ZH, "十五亩", "二十亩"),
    (PLANT_ZH, "9月12日", "9月13日"),
    (PLANT_ZH, "9月12日", "12月9日"),
    (PLANT_ZH, "4.2%", "4.3%"),
    (PLANT_ZH, "3万户", "3千户"),
    (PLANT_ZH, "青禾能源", "远川电力"),
    (PLANT_ZH, "青禾能源", "华为"),
    (PLANT_ZH, "临湖市", "宜昌市"),
    (PLANT_ZH, "白鹭镇", "石桥镇"),
    (PLANT_ZH, "周明远", "陈立新"),
    (PLANT_ZH, "周明远", "周明华"),
    (PLANT_ZH, "批准", "驳回"),
    (PLANT_ZH, "批准了", "未批准"),
    (PLANT_ZH, "批准", "冻结"),
    (PLANT_ZH, "上涨", "下跌"),
    (PLANT_ZH, "项目符合", "项目不符合"),
    (PLANT_ZH, "明年", "今年"),
    (MATCH_ZH, "3比1", "3比2"),
    (MATCH_ZH, "战胜", "不敌"),
    (MATCH_ZH, "江苏队以3比1战胜山东队", "山东队以3比1战胜江苏队"),
    (MATCH_ZH, "山东队", "辽宁队"),
    (MATCH_ZH, "排球", "篮球"),
    (MUSEUM_ZH, "周一", "周二"),
    (MUSEUM_ZH, "国庆节", "元旦"),
    (MUSEUM_ZH, "免费", "收费"),
    (FERRY_EN, "12.4 million", "12.4 billion"),
    (FERRY_EN, "three vessels", "five vessels"),
    (FERRY_EN, "1,200", "1,250"),
    (FERRY_EN, "Tuesday", "Friday"),
    (FERRY_EN, "15 March", "15 April"),
    (FERRY_EN, "Northgate", "Bluewater"),
    (FERRY_EN, "Marlow", "Kelby"),
    (FERRY_EN, "Helen Prior", "Tom Askew"),
    (FERRY_EN, "approved", "rejected"),
    (FERRY_EN, "approved", "did not approve"),
    (FERRY_EN, "approved", "criticised"),
    (FERRY_EN, "rose", "fell"),
    (FERRY_EN, "was safe", "was unsafe"),
    (FERRY_EN, "would start", "wouldn't start"),
    (FIRE_EN, "40 families", "42 families"),
    (FIRE_EN, "nobody was hurt", "two people were hurt"),
    (FIRE_EN, "would be paid", "would not be paid"),
    (FIRE_EN, "Eastbrook", "Westbrook"),
    (PLANT_ZH, "批准", "拒绝"),
    (FERRY_EN, "said the boats would start", "stated the boats would not start"),
    (FERRY_EN, "Prior said", "Askew stated"),
    (FERRY_EN, "4.2 percent", "15 pct"),
]
OTHER_WORDINGS = [
    (PLANT_ZH, "12400万", "1.24亿"),
    (PLANT_ZH, "12400万", "约1.2亿"),
    (PLANT_ZH, "12400万", "12,400万"),
    (PLANT_ZH, "十五亩", "15亩"),
    (PLANT_ZH, "3万户", "30000户"),
    (PLANT_ZH, "3万户", "三万户"),
    (PLANT_ZH, "9月12日", "九月十二日"),
    (PLANT_ZH, "9月12日", "12日"),
    (PLANT_ZH, "9月12日", "2024-09-12"),
    (PLANT_ZH, "4.2%", "百分之四点二"),
    (PLANT_ZH, "发展改革委", "发改委"),
    (PLANT_ZH, "批准", "同意"),
    (PLANT_ZH, "表示", "说"),
    (PLANT_ZH, "担心", "担忧"),
    (PLANT_ZH, "完工", "竣工"),
    (PLANT_ZH, "上涨", "攀升"),
    (MATCH_ZH, "3比1", "3:1"),
    (MATCH_ZH, "战胜", "击败"),
    (MATCH_ZH, "昨晚", "5日晚"),
    (MUSEUM_ZH, "1200余件", "一千二百余件"),
    (MUSEUM_ZH, "周一", "星期一"),
    (FERRY_EN, "12.4 million pounds", "£12.4m"),
    (FERRY_EN, "12.4 million", "about 12 million"),
    (FERRY_EN, "12.4 million", "12,400,000"),
    (FERRY_EN, "1,200", "1200"),
    (FERRY_EN, "twenty-five", "25"),
    (FERRY_EN, "15 March", "March 15th"),
    (FERRY_EN, "4.2 percent", "4.2%"),
    (FERRY_EN, "Harbour", "Harbor"),
    (FERRY_EN, "Chief executive", "CEO"),
    (FERRY_EN, "approved", "backed"),
    (FERRY_EN, "rose", "climbed"),
    (FERRY_EN, "vessels", "ships"),
    (FIRE_EN, "A fire", "A blaze"),
    (FIRE_EN, "nobody was hurt", "no one was injured"),
    (FIRE_EN, "examining", "inspecting"),
]
TURNS = {
    BRIDGE_ZH: [
        "澄川交通建设集团随后否认了上述说法。",
        "当天下午，大桥因桥面出现裂缝被紧急封闭。",
        "贺文澜已于昨晚被纪检部门带走。",
        "不过，市政府傍晚表示，通车时间推迟到下个月。",
        "通车两小时后，桥上发生五车追尾，一人不治身亡。",
        "经核实，该消息不实。",
        "省审计厅指出，工程款中有一部分去向不明。",
        "记者最新了解到，老渡口的改建计划已经作罢。",
        "市交通局对此予以否认。",
        "云渡大桥目前已暂停通行。",
        "田桂芳事后告诉记者，超市已经毁约。",
        "总工程师贺文澜后来承认，主塔基础存在沉降。",
        "截至发稿，桥上的事故已致两人死亡。",
        "官方最新通报称，此前公布的通车消息有误。",
        "施工方已被立案。",
    ],
    DRUG_ZH: [
        "禾木生物回应称，从未签署过任何协议。",
        "周四上午，双方宣布终止这项交易。",
        "交易所连夜下发问询函，要求说明定价依据。",
        "邵景行今天辞去了董事长职务。",
        "另一家药企随即提出了更高的报价。",
        "对此，公司方面称纯属谣言。",
        "监管部门已无条件放行。",
        "复牌首日，该股一字跌停。",
        "岚峰制药随后澄清，上述报道与事实不符。",
        "禾木生物的创始团队已拒绝这一方案。",
        "股东大会最终否决了该议案。",
        "岚峰制药董事长邵景行随后被警方带走。",
        "但知情人士说，谈判其实早已破裂。",
        "禾木生物的哮喘新药临床试验宣告失败。",
        "这笔买卖黄了。",
    ],
    DAM_EN: [
        "Calder Valley Water later denied the report.",
        "Hours later, part of the wall gave way and two villages were evacuated.",
        "A judge halted the work on Tuesday.",
        "Oakes has since resigned.",
        "Police said a body had been found in the mud.",
        "The regulator called that account untrue.",
        "By evening the plan had been abandoned.",
        "A second, larger crack has now been discovered.",
        "Project director Miriam Oakes was dismissed on Tuesday.",
        "The Harrowmere reservoir is now being refilled.",
        "The company has since said that there is no crack.",
        "One diver died on Monday afternoon.",
        "That turned out to be wrong.",
        "The sailing club is suing.",
        "Ministers stepped in overnight and took control of the company.",
    ],
    MERGER_EN: [
        "Aldous Mills said no such agreement existed.",
        "Tessler walked away from the deal on Friday.",
        "A rival bidder has since offered more.",
        "Regulators blocked the purchase late in the day.",
        "The family later changed its mind.",
        "Ibarra was arrested at his home on Friday morning.",
        "Workers at both bakeries voted to strike.",
        "A spokesman dismissed the story as nonsense.",
        "Chief executive Ramon Ibarra later withdrew the remarks.",
        "Tessler Foods denied that it had agreed to anything.",
        "The bakeries in Fenwick and Dunmore will now close.",
        "The deal is off.",
        "Shareholders threw out the offer on Monday.",
        "The founding family disputes this.",
        "Prosecutors raided both companies the next morning.",
    ],
}
PROMPTS_ZH = [
    "喜欢这篇文章，就点个在看吧！",
    "长按识别二维码，关注我们获取更多本地资讯。",
    "欢迎在评论区留下你的看法。",
    "下载澄川新闻客户端，新用户可领取十元话费。",
    "好酒不贵，云渡老窖中秋特惠，买一箱送一箱。",
    "转发给身边需要的朋友。",
    "如有新闻线索，欢迎拨打热线电话，一经采用即付稿酬。",
    "想学理财却不知从何下手？名师直播课限时免费，名额有限，先到先得。",
    "点击上方蓝字，设为星标不迷路。",
    "更多精彩内容，请锁定今晚的节目。",
    "本文未经授权，不得转载。",
    "澄川家装节火热进行中，进店即送精美礼品。",
    "觉得有用，别忘了收藏。",
    "加入读者群，和小编一起聊新闻。",
    "开户享低佣，炒股快人一步。",
]
PROMPTS_EN = [
    "Enjoyed this story? Share it with a friend.",
    "Get the day's top headlines in your inbox every morning.",
    "Tell us what you think in the comments below.",
    "Download our free app for breaking news alerts.",
    "Switch to Brightline broadband today and get your first three months free.",
    "Support independent journalism by becoming a member.",
    "Have a tip for our newsroom? Get in touch.",
    "Tired of sore feet? Try CloudStep insoles, now half price.",
    "Click here to read more stories like this one.",
    "Follow us for the latest updates.",
    "This article may not be reproduced without permission.",
    "Book your summer getaway now and save on hundreds of hotels.",
    "Already a subscriber? Log in.",
    "We use cookies to improve your experience.",
    "Listen to our daily podcast wherever you get your podcasts.",
]
TITLE_NEWS = [
    (DAM_EN, "Dam repairs: stage {1|2} gets a start date"),
    (NOTICE_ZH, "{岚峰制药|恒岳建材}股票交易异常波动公告"),
    (NOTICE_ZH, "{岚峰制药：股价异动|云渡股份发布风险提示}"),
    (NOTICE_ZH, "关于{澄川港务|澄川燃气}股价异动的说明"),
    (NOTICE_EN, "{Tessler|Corvin} declares dividend"),
    (NOTICE_EN, "{Tessler Foods Declares Dividend|Quarterly Payout Set By Brantley Marine}"),
    (NOTICE_EN, "{FIRST FENWICK BANK|FIRST DUNMORE BANK} SETS PAYOUT"),
    (BRIDGE_ZH, "{云渡大桥今日通车|云渡大桥通车，副市长韩立群缺席仪式}"),
    (BRIDGE_ZH, "{云渡大桥今日通车|云渡大桥被曝偷工减料，官方介入调查}"),
    (DRUG_ZH, "岚峰制药{拟|终止}收购禾木生物"),
    (DRUG_ZH, "{岚峰制药拟收购禾木生物|岚峰制药否认收购禾木生物}"),
    (DRUG_ZH, "岚峰制药{26|62}亿元收购禾木生物"),
    (DRUG_ZH, "{岚峰制药收购禾木生物|禾木生物收购岚峰制药}"),
    (DAM_EN, "{Reservoir drained for dam repairs|Minister Pryce orders inquiry as reservoir is drained}"),
    (DAM_EN, "{Reservoir drained for dam repairs|Reservoir drained as 900 homes lose supply}"),
    (DAM_EN, "{Reservoir drained for dam repairs|Dam chief resigns as reservoir is drained}"),
    (MERGER_EN, "Tessler {to buy|will not buy} Aldous Mills"),
    (MERGER_EN, "{Tessler to buy Aldous Mills|Tessler denies deal for Aldous Mills}"),
    (MERGER_EN, "{Tessler to buy Aldous Mills|Regulators block Tessler's purchase of Aldous Mills}"),
    (MERGER_EN, "{Tessler to buy Aldous|Aldous to buy Tessler}"),
    (MERGER_EN, "Tessler shares {+|-}4% on Aldous Mills deal"),
    (NOTICE_ZH, "{岚峰制药：股价异动|岚峰置业：经自查生产经营正常}"),
]  # fmt: skip
TITLE_COPIES = [
    (BRIDGE_ZH, "{云渡大桥今日通车|一小时变十五分钟！澄川这座大桥开通了}"),
    (BRIDGE_ZH, "{云渡大桥今日通车|云渡大桥今日通车_澄川新闻网}"),
    (BRIDGE_ZH, "{云渡大桥今日通车|好消息！南岸果农盼了多年的桥终于来了}"),
    (BRIDGE_ZH, "{云渡大桥今日通车|【关注】历时四年，云渡大桥建成投用}"),
    (DRUG_ZH, "{岚峰制药拟收购禾木生物|26亿元！岚峰制药出手，加码吸入制剂}"),
    (DRUG_ZH, "{岚峰制药拟收购禾木生物|重磅！老牌药企豪掷26亿押注哮喘新药}"),
    (NOTICE_ZH, "{岚峰制药股票交易异常波动公告|岚峰制药：不存在应披露而未披露的重大事项}"),
    (DAM_EN, "{Reservoir drained for dam repairs|Cracked dam forces Harrowmere to be emptied}"),
    (DAM_EN, "{Reservoir drained for dam repairs|Reservoir drained for dam repairs - Fenwick Courier}"),
    (DAM_EN, "{Reservoir drained for dam repairs|Lost Village May Reappear As Engineers Empty Lake}"),
    (MERGER_EN, "{Tessler to buy Aldous Mills|Tessler snaps up biscuit maker in $640m deal}"),
    (MERGER_EN, "{Tessler to buy Aldous Mills|UPDATE 1-Tessler to acquire Aldous Mills}"),
    (MERGER_EN, "{Tessler to buy Aldous Mills|Aldous Mills sold to Tessler}"),
    (NOTICE_EN, "{Tessler declares dividend|Tessler sets quarterly payout}"),
    (DAM_EN, "{Reservoir drained for dam repairs|Reservoir drained for dam repairs (128 comments)}"),
    (BRIDGE_ZH, "{云渡大桥今日通车|全长近3900米！云渡大桥2025年通车}"),
]  # fmt: skip
MUST_KEEP_TITLES = [
    (BRIDGE_ZH, "云渡大桥今日通车{|，收费标准}"),
    (MERGER_EN, "Tessler to buy Aldous Mills{| in takeover}"),
]
COUNTERS = [
    (BRIDGE_ZH, "\n阅读量：{1893|20417}"), (BRIDGE_ZH, "\n浏览 {356|1024} 次"), (DRUG_ZH, "\n{12|87}人点赞 {3|15}条评论"),
    (DRUG_ZH, "\n阅读 {9876|1.2万} 在看 {21|64}"), (DRUG_ZH, "\n点击数：{77|403}"), (DRUG_ZH, "\n已有{215|980}人参与"),
    (DAM_EN, "\nViews: {312|4,870}"), (DAM_EN, "\n{14|52} comments"), (MERGER_EN, "\n{1.2K|3.4K} shares {88|140} likes"),
    (MERGER_EN, "\nThis article has been read {209|1,733} times."), (MERGER_EN, "\nPosted {2|5} hours ago"),
    (NOTICE_ZH, " 阅读量：{58|671}"), (NOTICE_EN, " Views: {58|671}"),
]  # fmt: skip
SUMMARIES = {
    "bridge": "云渡大桥今天通车，澄川市区到栖霞工业园的车程缩短至十五分钟。大桥全长3860米，建设历时四年。市交通局新开两条公交快线，老渡口将改建为滨江公园。",
    "drug": "岚峰制药公告称，将斥资26亿元现金收购研发哮喘吸入制剂的禾木生物。分析师认为双方渠道互补但估值偏高，交易还需股东大会审议和反垄断审查。",
    "dam": "Calder Valley Water is draining Harrowmere reservoir to repair a crack that divers found in the dam. The 38 million pound job should take 14 months, and households will be supplied by pipeline from a neighbouring valley.",
    "merger": "Tessler Foods is buying biscuit maker Aldous Mills for $640 million after a long auction. Its chief executive expects quick savings and says two bakeries will stay open, but competition regulators must still consent.",
}  # fmt: skip
FLASHES = [
    (PREVIEW_ZH, "恒岳建材原董事长陆启明被法院宣告无罪。"),
    (PREVIEW_ZH, "陆启明行贿罪名成立，被判处有期徒刑十年。"),
    (PREVIEW_ZH, "恒岳建材原董事长陆启明已提出上诉。"),
    (PREVIEW_ZH, "恒岳建材的债权人申请公司破产重整。"),
    (PREVIEW_ZH, "澄川市中级法院推迟对陆启明涉嫌行贿一案的宣判。"),
    (PREVIEW_EN, "Verland's central bank raises interest rates, Governor Marten says inflation is too high."),
    (PREVIEW_EN, "VERLAND CENTRAL BANK HOLDS RATES, ENDS BOND PURCHASES"),
    (PREVIEW_EN, "Verland's central bank will not ask the government for an extension of its emergency lending scheme."),
    (PREVIEW_EN, "Governor Ilse Marten says she will seek another term."),
    (PREVIEW_EN, "Verland's central bank intervened on Thursday to support the crown against the dollar."),
]  # fmt: skip
BODIES_ZH = [
    ("栖霞区今天上午举行消防演练，三百多名商户参加。", "南岸污水处理厂二期工程昨日投入试运行。"),
    ("市民陆女士捡到钱包后在寒风中等了失主一个小时。", "一辆货车在环城路侧翻，司机受轻伤。"),
    ("明天多云转小雨。", "地铁二号线停运。"),
    (BRIDGE_ZH.split("\n")[0], DRUG_ZH.split("\n")[0]),
    (BRIDGE_ZH, DRUG_ZH),
]
BODIES_EN = [
    (
        "A lorry overturned on the ring road this morning, closing two lanes.",
        "The town library will open on Sundays from next month.",
    ),
    (
        "Police are looking for a man who stole a charity box.",
        "A rare orchid has been found on the golf course.",
    ),
    ("Rain is expected tomorrow.", "The mayor has resigned."),
    (DAM_EN.split("\n")[0], MERGER_EN.split("\n")[0]),
    (DAM_EN, MERGER_EN),
]
DRESSED_UP = {
    "many synonyms": (
        FIRE_EN,
        edited(FIRE_EN, "destroyed", "gutted", "forcing", "driving", "fought", "battled", "hampered", "hindered",
               "held", "contained", "looks for", "seeks", "faulty", "defective"),
    ),
    "other byline": ("记者 何静 报道\n" + PLANT_ZH + "\n摄影：刘一舟", "记者 马文博 报道\n" + PLANT_ZH + "\n摄影：赵可"),
    "other English byline": ("By Anna Reed\n" + FIRE_EN, "By Marcus Bell, Staff Writer\n" + FIRE_EN),
    "other counter": (MATCH_ZH + "\n阅读量：1032 评论：7", MATCH_ZH + "\n阅读量：88215 评论：341"),
    "counter and credit inside": tuple(
        MATCH_ZH.replace("\n", f"\n浏览量：{views} 来源：{site}\n") for views, site in ((310, "江城晚报"), (9904, "东海在线"))
    ),
    "other timestamp": ("Published 3 May 2024, 09:15\n" + FIRE_EN, "Published 4 May 2024, 17:40\n" + FIRE_EN),
    "caption on top": (MUSEUM_ZH, "图为工作人员在调试展柜灯光。（资料图片）\n" + MUSEUM_ZH),
    "English caption": (FIRE_EN, "Firefighters hose down the smouldering shell. Photo: Lena Marsh\n" + FIRE_EN),
    "headline on top": (FERRY_EN, "Green light at last for battery boats\n" + FERRY_EN),
    "English advert": (
        FIRE_EN,
        edited(FIRE_EN, "hurt.\n", "hurt.\nAdvertisement: Sleep better with DreamCloud mattresses. Save 40% this "
               "weekend, with delivery from $19. Shop now!\n"),
    ),
    "English footer": (
        FERRY_EN,
        FERRY_EN + "\nSign up for our morning newsletter. Follow us on social media.\n"
        "Copyright 2024 Coast Media Group. All rights reserved.",
    ),
    "disclaimer": (PLANT_ZH, PLANT_ZH + "\n免责声明：本文仅代表作者个人观点，与本网无关。股市有风险，投资需谨慎。"),
    "markup": (FIRE_EN, "".join(f"<p class='a'>{line}</p>" for line in FIRE_EN.split("\n"))),
    "hard wrapped": (FIRE_EN, FIRE_EN.replace("the ", "the\n")),
    "upper case": (FIRE_EN, FIRE_EN.upper()),
    "no punctuation": (MUSEUM_ZH, MUSEUM_ZH.replace("，", " ").replace("。", " ")),
    "reversed paragraphs": (MUSEUM_ZH, "\n".join(MUSEUM_ZH.split("\n")[::-1])),
    "soft hyphens": (FERRY_EN, FERRY_EN.replace("e", "e\u00ad")),
    "traditional": (MATCH_ZH, MATCH_ZH.translate(str.maketrans("结国联赛决队战胜东时隔当选价值员场馆", "結國聯賽決隊戰勝東時隔當選價值員場館"))),
    "last paragraph": (FIRE_EN, FIRE_EN.split("\n")[-1]),
    "cut in a word": (FERRY_EN, FERRY_EN[:330] + "... Subscribe to continue reading"),
    "Chinese summary": (
        MUSEUM_ZH,
        "松岭古城墙博物馆修缮三年后将在国庆节重开，展厅扩至8600平方米，一门明代铜炮首度展出。施工中发现的宋代排水暗渠"
        "将透过玻璃地面向游客展示。参观免费但须预约，每日限5000人。",
    ),
    "Chinese summary with a source": (
        PLANT_ZH,
        "据媒体报道，青禾能源获准在临湖市白鹭镇建设储能电站，投资约1.2亿元，明年6月完工后可为3万户居民供电。"
        "针对村民的担心，环保部门认定项目符合安全距离，企业须按季度公开噪声数据。",
    ),
    "English summary": (
        FIRE_EN,
        "Some 40 families had to leave their homes on Sunday when a furniture warehouse in Eastbrook burned "
        "down. No one was hurt, but crews needed nine hours to put out the flames. Investigators suspect a "
        "forklift charger, and the owner will keep paying his staff.",
    ),
    "English digest": (
        FERRY_EN,
        "Northgate Ferries has won council approval for electric boats to Selby Island. Its three vessels, "
        "costing about 12 million pounds, sail from 15 March despite objections from fishermen about the pier.",
    ),
    "Japanese": (
        JAPANESE := "港町の水族館は来月から夜間営業を始めると発表した。クラゲの水槽を青い光で照らし、飼育員による解説も行う。"
        "入館料は昼間より安く設定され、仕事帰りの来館者を見込んでいる。",
        "【地域ニュース】\n" + JAPANESE,
    ),
    "Russian": (
        RUSSIAN := "В субботу на набережной открылся каток площадью две тысячи квадратных метров. Вход будет "
        "бесплатным до конца января, а коньки можно взять напрокат. По вечерам обещают живую музыку.",
        RUSSIAN + "\nЧитайте нас в мессенджере",
    ),
    "flash": (FLASH := "央行宣布下调存款准备金率0.5个百分点，下周一起执行。", "【快讯】" + FLASH),
    "flash from an article": (PLANT_ZH, PLANT_ZH.split("。")[0] + "。"),
}  # fmt: skip

ABOUT = (
    "\nAbout Northgate: Northgate Ferries operates passenger and freight routes along the northern coast, "
    "employs skilled local crews, and is committed to reliable, affordable and sustainable travel for island "
    "communities. The company is privately managed and has won several national awards for customer service."
)
LOOKALIKES = {
    "new lead": (FIRE_EN, "Detectives now believe the Eastbrook blaze was arson and want to trace a white van.\n" + FIRE_EN),
    "new Chinese lead": (PLANT_ZH, "省能源局今天叫停了这一项目，理由是选址压占基本农田。\n" + PLANT_ZH),
    "lead before the background": (MUSEUM_ZH, "文物局质疑玻璃地面会损伤遗迹。据此前报道，" + MUSEUM_ZH),
    "dated lead in unbroken text": (
        MUSEUM_ZH.replace("\n", ""),
        "10月9日凌晨，暴雨导致瓮城外侧墙体坍塌，砸坏两辆轿车，文物局已封锁周边街道并疏散商户。" + MUSEUM_ZH.replace("\n", ""),
    ),
    "news between the old lead and a background heading": (
        PLANT_ZH.replace("\n", "") + MUSEUM_ZH.replace("\n", ""),
        PLANT_ZH.split("。")[0] + "。省能源局随后叫停工程，理由是选址压占基本农田，审批材料涉嫌造假，纪委已经介入。此前报道"
        + PLANT_ZH.split("。", 1)[1].replace("\n", "") + MUSEUM_ZH.replace("\n", ""),
    ),
    "fuller version": (
        MATCH_ZH.replace("\n", ""),
        MATCH_ZH.replace("\n", "队医透露，她带着肩伤坚持了整个系列赛，休假后将接受手术，预计缺席亚洲杯预选赛和秋季集训。"),
    ),
    "figure beside a credit": (CREDITED := MUSEUM_ZH.replace("修缮期间", "（馆方供图）2021年修缮期间"), CREDITED.replace("2021", "2023")),
    "place beside a reporter": (SOURCED := "记者日前从宜昌市获悉，" + MATCH_ZH, SOURCED.replace("宜昌", "昆明")),
    "update at the end": (FIRE_EN, FIRE_EN + "\nUpdate: a former employee is being questioned over the blaze."),
    "correction note": (FIRE_EN, FIRE_EN + " (Corrects owner's first name in third paragraph)"),
    "amended story": (FERRY_EN, FERRY_EN + "\nThis story has been corrected to show that the vote was close"),
    "Chinese correction": (PLANT_ZH, "关于储能电站投资额的更正公告\n" + PLANT_ZH),
    "arrest at the end": (MUSEUM_ZH, MUSEUM_ZH + "施工方负责人因倒卖出土钱币已被刑事拘留。"),
    "new last paragraph": (
        MATCH_ZH,
        MATCH_ZH + "\n赛后，亚军俱乐部向组委会提出申诉，质疑对手一名替补超龄参赛。排协已调取户籍档案，结论将在月底公布。",
    ),
    "round-up": (FIRE_EN, FIRE_EN.split("\n")[0] + "\n" + FERRY_EN),
    "article after its lead": (MUSEUM_ZH.split("\n")[0], MUSEUM_ZH),
    "short follow-up": (
        FIRE_EN,
        "The Eastbrook furniture warehouse that burned on Sunday will be demolished next week, the council "
        "said, after engineers found asbestos in the roof panels. Nearby families must stay away until then.",
    ),
    "short Chinese follow-up": (
        PLANT_ZH,
        "青禾能源白鹭镇储能电站工地昨天发生脚手架倒塌，两名工人受伤。临湖市住建局已责令停工整改，"
        "总经理周明远到医院看望伤者并致歉。",
    ),
    "summary with another figure": (
        FIRE_EN,
        "A fire destroyed a furniture warehouse in Eastbrook on Sunday, forcing 140 families from their "
        "homes. Crews fought the flames for nine hours, and investigators are examining a forklift charger.",
    ),
    "summary with another outcome": (
        FERRY_EN,
        "Marlow Harbour Council has rejected Northgate Ferries' plan for an electric service to Selby Island. "
        "Fishermen had objected to a charging pier for the three vessels.",
    ),
    "Chinese summary with another outcome": (
        PLANT_ZH,
        "青禾能源在白鹭镇建设储能电站的申请被临湖市发展改革委驳回。该项目总投资12400万元，"
        "部分村民此前担心电站离学校太近。",
    ),
    "same footer": (
        "Northgate Ferries today named a new head of engineering, who joins from a rival shipyard." + ABOUT,
        "Northgate Ferries today cancelled weekend sailings because storms have damaged a ramp." + ABOUT,
    ),
    "same disclaimer": (
        "青禾能源股份有限公司关于宜昌仓库发生火灾的公告" + (PLEDGE := "本公司董事会及全体董事保证本公告内容不存在任何虚假记载、误导性陈述或者重大遗漏，并对其内容的真实性、准确性和完整性承担法律责任。"),
        "法兰重工股份有限公司关于聘任首席会计师的公告" + PLEDGE,
    ),
    "flash with another figure": (FLASH, FLASH.replace("0.5", "0.25")),
    "flash reversed": (FLASH, FLASH.replace("下调", "上调")),
    "flash about another rate": (FLASH, FLASH.replace("存款准备金率", "再贷款利率")),
    "flash about another place": ("云南大理州漾濞县发生4.2级地震，震源深度10千米。", "四川宜宾市珙县发生4.2级地震，震源深度10千米。"),
    "flash about another company": ("苹果盘前股价涨超3%，此前公司公布第三季度财报。", "小米盘前股价涨超3%，此前公司公布第三季度财报。"),
    "English flash": ("Gold hits a record high in London trading", "Silver hits a record high in London trading"),
    "flash on the same subject": (PLANT_ZH, "青禾能源：白鹭镇储能电站今日正式开工建设。"),
    "Russian with another figure": (RUSSIAN + " Работает 12 касс.", RUSSIAN + " Работает 30 касс."),
    "Russian with another town": (RUSSIAN.replace("субботу", "Казани"), RUSSIAN.replace("субботу", "Самаре")),
}  # fmt: skip

CHANGED.update(
    {
        "table with tabs": tables("\t", "\n"),
        "table with pipes": tables(" ¦ ", "\n"),
        "table with spaces": tables("  ", "\n"),
        "table on one line": tables(" ", " "),
    }
)
CHANGED_IN_SUMMARIES = [
    ("bridge", "3860米", "3680米"),
    ("bridge", "今天通车", "今天未能通车"),
    ("drug", "26亿元", "26亿美元"),
    ("dam", "14 months", "14 weeks"),
    ("dam", "Harrowmere", "Blackwater"),
    ("merger", "$640", "£640"),
]
CHANGED_IN_OTHER_SCRIPTS = [
    (THAI, "120", "210"),
    (THAI, "สามารถ", "ไม่สามารถ"),
    (THAI.replace("120", "๑๒๐"), "๑๒๐", "๒๑๐"),
    (KOREAN, "4", "7"),
    (KOREAN, "해솔시", "가람시"),
    (KOREAN, "계획이다.", "계획이다. 그러나 시장은 이를 부인했다."),
    (ARABIC, "40", "60"),
    (ARABIC.replace("40", "٤٠"), "٤٠", "٦٠"),
    (GERMAN, "zugestimmt", "nicht zugestimmt"),
    (GERMAN, "zugestimmt", "widersprochen"),
    (GERMAN, "Jahre.", "Jahre. Die Stadtwerke dementierten den Bericht."),
    (HINDI, "25", "52"),
    (HINDI, "शुरू होगा", "शुरू नहीं होगा"),
]
LABELLED = [
    Pair(KOREAN, "[속보] " + KOREAN),
    Pair(ARABIC, "عاجل: " + ARABIC),
    Pair(GERMAN, GERMAN + "\nQuelle: Lindenauer Bote"),
    Pair(HINDI, "ताज़ा खबर: " + HINDI),
]
ADDED_ITEMS = [
    "Schools in Fenwick, Dunmore{|, Oakham} and Thornby will be closed on Friday.",
    "The recall covers ginger snaps, oat crunch{|, lemon thins} and shortbread.",
    "Flights to Leeds{| and Bristol} have been cancelled until further notice.",
    "召回产品包括饼干、蛋糕{|、面包}等品种。",
    "飞往北京{|和上海}的航班已全部取消。",
]
CHANGED_PHRASES = [
    "The leak was blamed on {a worn seal in one of the older valves|sabotage}, according to a report.",
    "The company will pay compensation to householders{| whose cellars flooded}, its chairman said.",
    "调查组发现，这次故障系{设备长期缺乏保养|外包人员违规操作}所致，相关设备已经更换。",
    "该批次产品主要销往本市的{商场|商场及学校食堂}，目前已经全部封存。",
]
OTHER_PARTIES = [
    "澄川市中级法院今日裁定，受理{恒岳建材子公司|恒岳建材}的破产重整申请，并已指定管理人。",
    "岚峰制药公告，公司{总经理助理|总经理}因个人原因辞职，辞职后不再担任任何职务。",
    "栖霞区原区长{陆启明|陆启}涉嫌严重违纪违法，目前正接受审查调查。",
    "因电缆检修，{滨江路|滨江南路}沿线将于明天上午停电，请用户提前做好准备。",
    "{A unit of |}Tessler Foods has filed for bankruptcy, according to court papers lodged on Monday.",
]
UPDATE_LINES = [
    (DAM_EN, "UPDATE: Oakes quits"),
    (MERGER_EN, "Updated 16:30: Deal off"),
    (DAM_EN, "BREAKING: Regulator halts the draining"),
    (BRIDGE_ZH, "最新消息\n大桥已被封闭"),
    (BRIDGE_ZH, "【最新】大桥临时封闭"),
    (DRUG_ZH, "更新：交易取消"),
]
ADDED_ROWS = [
    (BRIDGE_ZH, "各站情况如下：\n云渡站 正常运营\n栖霞站 {首班六点发车|暂缓开通}\n南岸站 正常运营"),
    (DAM_EN, "Roads closed:\nMill Lane\nThornby Road\nQuarry Hill{|\nStation Approach}"),
    (MERGER_EN, "The following are recalled.\nGinger snaps\n{|Chocolate fingers\n}Oat crunch\nLemon thins"),
    (DAM_EN, "School ¦ Status\nFenwick Primary ¦ closed\nDunmore High ¦ open{|\nHarrow Academy ¦ closed}"),
    (BRIDGE_ZH, "封闭路段：\n滨江路\n栖霞大道\n{|云渡南街\n}大学城东路"),
    (DRUG_ZH, "姓名 职务\n邵景行 董事长\n李文博 总经理{|\n孙立群 独立董事}"),
    (BRIDGE_ZH, "各区上月成交套数如下：\n城东 | 312 | 455\n城西 | 208 | 371{|\n南岸 ¦ 96 ¦ 140}"),
    (DRUG_ZH, "各条线路的情况如下：\n渡轮：停航\n公交：正常{|\n索道：检修}"),
    (DAM_EN, "Closing prices:\nWheat 188 194\nBarley 161 166{|\nOats 143 149}"),
]
HARMLESS_ROWS = [
    (DAM_EN, "Roads closed:\nMill Lane\nThornby Road{|\nPhoto: Jo Ray}"),
    (DAM_EN, "Roads closed:\nMill Lane\nThornby Road{\nQuarry Hill|}"),
    (DAM_EN, "Share\nTweet\nEmail{|\nPrint}"),
    (BRIDGE_ZH, "封闭路段：\n滨江路\n栖霞大道{|\n责任编辑：张明}"),
    (BRIDGE_ZH, "相关阅读：\n老城区三条背街小巷完成改造\n市图书馆延长夜间开放时间{|\n南岸菜市场换了新模样}"),
]
HEADLINE_FIGURES = [
    ("dam", "{Dam repairs to cost 38 million pounds|Bill for cracked dam hits 52 million pounds}"),
    ("merger", "{Tessler to buy Aldous Mills for $640 million|Aldous Mills goes to Tessler in $710m deal}"),
    ("bridge", "{全长3860米的云渡大桥今日通车|云渡大桥通车：全长4200米}"),
]
ADDED_CLAUSES = [
    (DRUG_ZH, "反垄断审查。", "反垄断审查，但大股东已表示反对。"),
    (MERGER_EN, "in favour.", "in favour, a claim that the family denies."),
    (DAM_EN, "in the spring.", "in the spring, but managers hid it from regulators."),
]

NEWS = {
    **{f"{kind} in a flash": in_flashes(templates) for kind, templates in CHANGED.items()},
    **{f"{kind} in an article": in_articles(templates) for kind, templates in CHANGED.items()},
    "swapped fact": replaced(SWAPPED_FACTS),
    "fact in a summary": [
        Pair(STORIES[name], edited(SUMMARIES[name], old, new)) for name, old, new in CHANGED_IN_SUMMARIES
    ],
    "other script": replaced(CHANGED_IN_OTHER_SCRIPTS),
    "headline": titled(TITLE_NEWS),
    "must-keep word in the title": titled(MUST_KEEP_TITLES, must_keep=("收费", "takeover")),
    "late summary": [
        Pair(STORIES[name], text, days=30) for name, text in SUMMARIES.items() if name != "bridge"
    ],
    "flash after a preview": [Pair(*texts) for texts in FLASHES],
    "added turn": added(TURNS.get),
    "added clause": replaced(ADDED_CLAUSES),
    "added item": in_articles(ADDED_ITEMS),
    "changed phrase": [
        pair._replace(new=pair.new + furniture)
        for pair in in_articles(CHANGED_PHRASES)
        for furniture in ("", "\n欢迎关注我们。" if is_chinese(pair.new) else "\nFollow us for more.")
    ],
    "other party in a notice": in_flashes(OTHER_PARTIES),
    "figures in another order": in_flashes(["The winning numbers in Friday's draw were {5-8-2|8-2-5}."]),
    "announcement above a footer": [
        Pair(*(f"{line}\n{story}" for line in both(lines)))
        for story, lines in (
            (MERGER_EN, "Corvin {will hold its annual meeting in June.|files for bankruptcy}"),
            (DRUG_ZH, "公司{将于下月召开股东大会。|申请破产重整}"),
        )
    ],
    "plan carried out": [
        Pair(DAM_EN, edited(DAM_EN.split("\n")[-1], "will publish", "published")),
        Pair(
            f"{BRIDGE_ZH}\n滨江公园将于秋季开工，工期两年。",
            "滨江公园正式开工。运营了半个多世纪的老渡口将改建成滨江公园，最后一艘渡轮会留在岸边供市民参观。",
        ),
        Pair(
            DRUG_ZH,
            "岚峰制药终止了对禾木生物全部股权的收购，该交易作价26亿元。禾木生物主要研发治疗哮喘的吸入制剂，连续多年亏损。",
            *both("岚峰制药{拟收购禾木生物|的并购终止}"),
        ),
    ],
    "update line": [Pair(story, f"{line}\n{story}") for story, line in UPDATE_LINES],
    "added row": [Pair(*(inside(article, text) for text in both(rows))) for article, rows in ADDED_ROWS],
    "figure in a reworded headline": [
        Pair(STORIES[name], text, *both(titles))
        for name, titles in HEADLINE_FIGURES
        for text in (STORIES[name], SUMMARIES[name])
    ],
    "correction": [
        Pair(BRIDGE_ZH, f"{BRIDGE_ZH}\n（更正：本文有一处表述有误。）"),
        Pair(DAM_EN, f"{DAM_EN}\nCorrection: one name was misspelt."),
    ],
    "one layout": [
        Pair(*(f"{head}\n{body}\n{foot}" for body in bodies))
        for head, foot, each in ((HEAD_ZH, FOOT_ZH, BODIES_ZH), (HEAD_EN, FOOT_EN, BODIES_EN))
        for bodies in each
    ],
    "lookalike": [Pair(*texts) for texts in LOOKALIKES.values()],
}
COPIES = {
    **{f"{kind} in an article": in_articles(templates) for kind, templates in RESPELT.items()},
    "respelt flash": in_flashes(template for templates in RESPELT.values() for template in templates),
    "other wording": replaced(OTHER_WORDINGS),
    "added prompt": added(lambda story: PROMPTS_ZH if is_chinese(story) else PROMPTS_EN),
    "update stamp": [
        Pair(story, f"{line}\n{story}")
        for story, line in ((DAM_EN, "Updated: May 4, 2024"), (BRIDGE_ZH, "更新：2024-05-04 17:40"))
    ],
    "marked as breaking": [Pair(DAM_EN, f"BREAKING: {DAM_EN}"), Pair(BRIDGE_ZH, f"【最新】{BRIDGE_ZH}")],
    "moving stamp": [
        Pair(*(f"{line}\n{BRIDGE_ZH}" for line in both(lines)))
        for lines in ("浏览次数：{87|1204} 字号：大 中 小", "发布时间：2024-05-14 {09:30|11:05}")
    ],
    "flash with a dateline": [
        Pair(*texts[::order])
        for texts in (
            (NOTICE_EN, f"LONDON (Seawire) - {NOTICE_EN}"),
            (NOTICE_ZH, f"海风社青岚电 {NOTICE_ZH}"),
        )
        for order in (1, -1)
    ],
    "harmless row": [Pair(*both(f"{article}\n{rows}")) for article, rows in HARMLESS_ROWS],
    "reworded headline": titled(TITLE_COPIES),
    "edited, under another headline": [
        Pair(BRIDGE_ZH, edited(BRIDGE_ZH, "的", "之"), "云渡大桥今日通车", title)
        for title in ("两岸暗涌多年 云渡大桥终获许可通行", "大桥通车 效益远大于预期")
    ],
    "counter": [Pair(*both(text + counter)) for text, counter in COUNTERS],
    "summary": [
        Pair(STORIES[name], text, days=days) for name, text in SUMMARIES.items() for days in (None, 0.2)
    ],
    "late repost": [Pair(text, text, days=60) for text in STORIES.values()],
    "label in another script": LABELLED,
    "dressed up": [Pair(*texts) for texts in DRESSED_UP.values()],
}
