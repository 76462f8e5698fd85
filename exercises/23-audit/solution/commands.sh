hooklab kubectl -n tenant label configmap flags owner=shop
hooklab kubectl -n campus label configmap timetable rooms owner=office
