from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET, require_POST

from shop.models import Question
from shop.tasks import onceward, submit


@login_required
@require_POST
@transaction.atomic
def ask(request):
    text = request.POST.get("text", "")
    if not 0 < len(text.strip()) <= 10_000:
        return JsonResponse({"error": "text must have 1 to 10,000 characters."}, status=400)
    question = Question.objects.create(customer=request.user, text=text.strip())
    transaction.on_commit(lambda: submit(question), robust=True)
    return JsonResponse({"id": question.pk}, status=202)


@login_required
@require_GET
def answer(request, pk):
    question = get_object_or_404(Question, pk=pk, customer=request.user)
    if question.run_id is None:
        return JsonResponse({"status": "queued", "text": None})
    run = onceward.for_owner(str(request.user.pk)).get(str(question.run_id))
    return JsonResponse({"status": run.status, "text": run.text})
