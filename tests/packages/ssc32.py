"""A stand-in for an SSC-32 servo board, on a pseudo-terminal."""

import contextlib
import os
import threading


def bytes_sent_by(run):
    device, port = os.openpty()
    chunks = []

    def listen():
        answered = 0
        with contextlib.suppress(OSError):
            while chunk := os.read(device, 4096):
                chunks.append(chunk)
                # The board answers each QP with a pulse, in tens of microseconds.
                asked = b"".join(chunks).count(b"QP")
                os.write(device, bytes([150] * (asked - answered)))
                answered = asked

    listener = threading.Thread(target=listen)
    listener.start()
    try:
        run(os.ttyname(port))
    finally:
        os.close(port)
        listener.join()
        os.close(device)
    return b"".join(chunks)
