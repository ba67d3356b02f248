"""Invented articles: words drawn at random from the vocabulary of a subject."""

import random

ENGLISH = {
    "sport": "coach referee striker league tournament stadium goalkeeper penalty defender trophy fans "
    "midfield captain season kickoff tackle substitute semifinal champion training",
    "rugby": "rugby scrum flanker lineout winger fullback prop hooker squad teammate halftime score defeat "
    "pitch club player match victory opponent title",
    "money": "shares profit investor dividend merger inflation bank earnings bond currency broker deficit "
    "auditor revenue takeover pension lender mortgage tariff budget",
    "health": "doctor nurse vaccine hospital surgery patient virus clinic symptom therapy cancer diagnosis "
    "infection medicine ward fever pharmacy dose allergy recovery",
    "space": "rocket orbit astronaut satellite telescope comet lunar galaxy capsule launch asteroid planet "
    "gravity probe spacecraft crater nebula payload booster eclipse",
    "fruit": "orchard harvest pear cider blossom farmer juice ripe crop peach frost basket grower pruning "
    "sweet plum picker soil seedling cherry",
    "phones": "iphone software laptop chip screen battery tablet developer camera processor gadget update "
    "wireless keyboard browser charger silicon headset device download",
}
CHINESE = {
    "sport": "教练 裁判 前锋 联赛 球场 门将 点球 后卫 奖杯 球迷 "
    "中场 队长 赛季 替补 半决赛 冠军 训练 进球 客场 比分",
    "money": "股票 利润 投资者 分红 并购 通胀 银行 债券 汇率 券商 "
    "赤字 审计 营收 收购 养老金 贷款 关税 预算 基金 股东",
    "health": "医生 护士 疫苗 医院 手术 患者 病毒 诊所 症状 疗法 "
    "癌症 诊断 感染 药物 病房 发烧 药房 剂量 过敏 康复",
    "space": "火箭 轨道 宇航员 卫星 望远镜 彗星 月球 星系 飞船 发射 "
    "小行星 行星 引力 探测器 陨石 星云 载荷 日食 太空 火星",
}
_FILLER = {
    "english": "people city week report group plan public office local friday",
    "chinese": "记者 城市 情况 问题 工作 方面 消息 人员 活动 地区",
}


def article(chance, subject, language="english", *, without=(), extra=()):
    own = [
        word
        for word in {"english": ENGLISH, "chinese": CHINESE}[language][subject].split()
        if word not in without
    ]
    words = chance.choices(own, k=18) + chance.choices(_FILLER[language].split(), k=12) + list(extra)
    chance.shuffle(words)
    gap, stop = (" ", ". ") if language == "english" else ("的", "。")
    return "".join(gap.join(words[start : start + 5]) + stop for start in range(0, len(words), 5))


def corpus(size, language="english", subjects=("sport", "money", "health", "space"), seed=0):
    """Pairs of subject and text."""
    chance = random.Random(seed)
    return [(subject, article(chance, subject, language)) for subject in chance.choices(subjects, k=size)]
