"""Invented articles for the tests."""

import random

PLANT_ZH = (
    "临湖市发展改革委9月12日批准了青禾能源在白鹭镇建设储能电站的申请。项目总投资12400万元，占地十五亩，"
    "建成后可在用电高峰为周边3万户居民供电。\n"
    "青禾能源总经理周明远表示，电站将采用磷酸铁锂电池，并配备自动灭火系统，工程预计明年6月完工。"
    "受这一消息影响，公司股价当天上涨4.2%。\n"
    "部分村民此前担心电站离学校太近。环保部门经过两轮评估，认为项目符合安全距离要求，"
    "并要求企业每季度公开噪声监测数据。镇政府将在施工期间设立接待点，听取群众意见。"
)
MATCH_ZH = (
    "昨晚结束的全国青年排球联赛决赛中，江苏队以3比1战胜山东队，时隔七年再度捧杯。"
    "主攻手林晓雯独得27分，当选最有价值球员。\n"
    "比赛第二局一度因场馆照明故障中断二十分钟，恢复后双方比分交替上升。"
    "主教练赛后说，队伍冬训时重点练习了接发球，这是取胜的关键。下赛季联赛将扩军至16支球队。"
)
MUSEUM_ZH = (
    "经过三年修缮，松岭古城墙博物馆将于国庆节重新向公众开放。馆方昨日介绍，新馆展厅面积扩大到8600平方米，"
    "展出城砖、兵器和碑刻等文物1200余件，其中一门明代铜炮是首次亮相。\n"
    "修缮期间，工人在南门瓮城下发现了一段排水暗渠。考古人员判断，暗渠建于宋代，至今仍能过水。"
    "馆方为此修改设计，在暗渠上方铺设玻璃地面，供游客俯瞰。\n"
    "博物馆实行免费预约参观，每天限额5000人，周一闭馆。馆长说，今后还将推出夜游项目，"
    "并与本地中小学合作开设城砖拓印课程。"
)
FERRY_EN = (
    "Marlow Harbour Council on Tuesday approved a plan by Northgate Ferries to run an electric service to "
    "Selby Island, ending a two-year wait for commuters. The company will spend 12.4 million pounds on three "
    "vessels, each carrying 1,200 passengers.\n"
    "Chief executive Helen Prior said the boats would start sailing on 15 March and cut the crossing to "
    "twenty-five minutes. Shares in Northgate rose 4.2 percent after the vote.\n"
    "Fishermen had objected that a charging pier would block their moorings. Surveyors found that the channel "
    "was safe for both, and the council will review noise levels every quarter."
)
FIRE_EN = (
    "A fire destroyed a furniture warehouse in Eastbrook early on Sunday, forcing 40 families from nearby "
    "homes. Police said nobody was hurt.\n"
    "Crews from six stations fought the flames for nine hours, hampered by low water pressure and falling "
    "roof panels. Smoke closed the ring road until noon, and a school gym was opened as a shelter.\n"
    "The owner, Daniel Okafor, said the building held most of his winter stock and that his 85 staff would be "
    "paid while he looks for new premises. Investigators are examining a faulty forklift charger."
)


def unrelated(count, seed=0, sentences=8):
    """Chinese and English texts of random words: news to each other, and to everything above."""
    chance = random.Random(seed)
    glyphs = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]

    def sentence(chinese):
        if chinese:
            return (
                "，".join("".join(chance.choices(glyphs, k=chance.randint(9, 16))) for _ in range(2)) + "。"
            )
        words = ("".join(chance.choices("bcdfghklmnprstvaeiou", k=chance.randint(4, 8))) for _ in range(12))
        return " ".join(words).capitalize() + ". "

    return ["".join(sentence(n % 2) for _ in range(sentences)).strip() for n in range(count)]


def stream(count, seed):
    """Pairs of URL and text, with copies, excerpts, templates, versions and repeats among the news."""
    chance = random.Random(seed)
    rows = []
    for number, fresh in enumerate(unrelated(count, seed)):
        url, old = chance.choice(rows) if rows else ("", fresh)
        own = f"https://news.example/{number}"
        rows.append(
            chance.choice(
                [
                    (own, fresh),
                    (own, fresh),
                    (own, old),
                    (own, old[: len(old) // 2]),
                    (own, old + fresh[: len(fresh) // 5]),
                    (own, PLANT_ZH.replace("12400", str(number)).replace("4.2", f"{number % 7}.1")),
                    (own, PLANT_ZH.replace("12400", str(number % 9))),
                    (url or own, old),
                    (url or own, old + fresh[:30]),
                ]
            )
        )
    return rows
