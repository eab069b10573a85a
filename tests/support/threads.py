"""The threads that earlier tests have left, such as that of a site which renews its snapshot."""

import threading


def stray_threads():
    return set(threading.enumerate()) - {threading.current_thread()}
