from otsing.admin import dead_letters
from otsing.admin.dead_letters import DeadLetters
from otsing.model.messages import Message


def test_dead_letters_can_be_looked_at_and_then_retried_each_on_its_own_queue(stores, monkeypatch):
    monkeypatch.setattr(dead_letters, "_STEP", 15)
    queues, many = stores.queues, [f"{n:03}" for n in range(25)]
    queues.frontier.dead_letters.send([Message("run")])
    queues.tasks.dead_letters.send([Message(body) for body in many])

    frontier, pages, tasks = dead_letters.listed(queues, limit=20)
    assert (frontier, pages) == (DeadLetters("frontier", 1, ["run"]), DeadLetters("pages", 0, []))
    assert (tasks.count, len(set(tasks.bodies))) == (25, 20)

    stores.clock.sleep(0.01)
    assert dead_letters.retry(queues) == 26
    assert [(each.body, each.receives) for each in queues.frontier.receive(9, 30)] == [("run", 1)]
    assert sorted(each.body for each in queues.tasks.receive(200, 30)) == many
    assert queues.tasks.dead_letters.backlog().size == 0
