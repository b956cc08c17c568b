from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter


def write_events(folder, time, scalars):
    """`scalars` are (step, tag, value)."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"events.out.tfevents.{1_700_000_000 + time}.host"
    with path.open("wb") as file:
        for step, tag, value in scalars:
            event = Event(step=step)
            event.summary.value.add(tag=tag, simple_value=value)
            RecordWriter(file).write(event.SerializeToString())
    return path
