from sqlalchemy import event

from storage.campaigns.status import campaign_status, campaign_statuses
from tests.rows import finish, start, take


def test_a_list_of_campaigns_takes_no_more_queries_than_one_campaign(database):
    campaigns = [start(database, cases=10 * number) for number in range(1, 6)]
    for campaign in campaigns:
        finish(database, take(database, campaign))

    def listed(chosen):
        with database.reading() as session:
            queries = []
            event.listen(session, "do_orm_execute", queries.append)
            return campaign_statuses(session, chosen), len(queries)

    (statuses, queries), (_, queries_for_one) = listed(campaigns), listed(campaigns[:1])
    assert queries == queries_for_one
    assert [each.cases for each in statuses] == [10, 20, 30, 40, 50]
    assert statuses[2].pairs == database.read(campaign_status, campaigns[2]).pairs
